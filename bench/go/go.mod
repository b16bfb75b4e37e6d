module cqlpp/bench

go 1.27.0

require (
	github.com/apache/cassandra-gocql-driver/v2 v2.2.0
	golang.org/x/sys v0.51.0
	gopkg.in/inf.v0 v0.9.1
)

require github.com/pierrec/lz4/v4 v4.2.1 // indirect

module cqlpp/bench

go 1.24

require (
	github.com/apache/cassandra-gocql-driver/v2 v2.1.2
	golang.org/x/sys v0.30.0
	gopkg.in/inf.v0 v0.9.1
)

require github.com/pierrec/lz4/v4 v4.1.8 // indirect

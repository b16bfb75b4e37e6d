package main

import (
	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/apache/cassandra-gocql-driver/v2/lz4"
)

// The values of ../workload.hpp.
const (
	insertText = "The quick brown fox jumps over the lazy dog, then naps till noon"
	batchSize  = 16
	pageSize   = 100_000
)

func connect(asked *options) *gocql.Session {
	cluster := gocql.NewCluster("127.0.0.1")
	cluster.Port = asked.port
	cluster.ProtoVersion = 4
	cluster.NumConns = 1
	cluster.Consistency = gocql.LocalQuorum
	cluster.PageSize = pageSize
	cluster.WriteCoalesceWaitTime = asked.coalesce
	if asked.lz4 {
		cluster.Compressor = lz4.LZ4Compressor{}
	}
	if asked.tls {
		cluster.SslOpts = &gocql.SslOptions{EnableHostVerification: false}
	}
	session, err := cluster.CreateSession()
	check(err)
	return session
}

// slot has what one request at a time can reuse.
type slot struct {
	*options
	session *gocql.Session
	query   *gocql.Query
	upload  []byte
	reader  *rowReader
	k       int64
	v       []byte
}

func newSlot(asked *options, session *gocql.Session) *slot {
	return &slot{
		options: asked,
		session: session,
		query:   session.Query(asked.cql),
		upload:  asked.upload,
	}
}

// request blocks for the answer, and reads and checks it.
func (s *slot) request(key int64) {
	switch s.work {
	case "select":
		s.selectPoint(key)
	case "page":
		s.readPage(key)
	case "insert":
		check(s.query.Bind(key, insertText).Exec())
	case "upload":
		check(s.query.Bind(key, s.upload).Exec())
	case "batch":
		inserts := s.session.Batch(gocql.UnloggedBatch)
		values := []any{key, insertText}
		for range batchSize {
			inserts.Query(s.cql, values...)
		}
		check(inserts.Exec())
	default:
		require(false, "there is no such work")
	}
}

func (s *slot) selectPoint(key int64) {
	var size int
	if s.shape == "owned" {
		var v string
		check(s.query.Bind(key).Scan(&s.k, &v))
		size = len(v)
	} else {
		check(s.query.Bind(key).Scan(&s.k, &s.v))
		size = len(s.v)
	}
	// The canned server answers every select with key 42.
	require((s.k == key || s.k == 42) && size == len(insertText), "a select got a wrong row")
}

func (s *slot) readPage(key int64) {
	rows := s.query.Bind(key).Iter()
	if s.reader == nil {
		s.reader = newRowReader(rows.Columns(), s.shape == "nulls")
	}
	count, tallyRows := rows.NumRows(), s.reader.tallyRows
	if s.shape == "owned" {
		tallyRows = tallyOwned
	}
	tally := tallyRows(rows)
	check(rows.Close())
	require(count == s.rows && tally == s.tally, "a page has wrong rows")
}

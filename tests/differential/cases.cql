-- Corners that the generator does not reach, one statement to a line, valid or not. <ks> is the keyspace and
-- <9 bytes> a text of that size. A statement with a marker is prepared, and not run.

-- Terms in writes
CREATE TYPE u (a int, b text)
CREATE TABLE t (p int, c int, d int, s int STATIC, v text, l list<int>, e set<int>, m map<int, text>, u u, f frozen<list<int>>, tu tuple<int, text>, PRIMARY KEY (p, c, d)) WITH CLUSTERING ORDER BY (c DESC)
INSERT INTO t (p, c, d, s, v, l, e, m, u, f, tu) VALUES (1, 1, 1, 1, 'a', [1, 2], {1}, {1: 'a'}, {a: 1}, [1], (1, 'a'))
INSERT INTO t (p, c, d, v) VALUES (1, 2, 1, 'b')
INSERT INTO t (p, s) VALUES (2, 2)
INSERT INTO t (p, c, d) VALUES (3, 1, 1) USING TIMESTAMP -9223372036854775808
DELETE FROM t USING TIMESTAMP -9223372036854775808 WHERE p = 3
INSERT INTO t (p, c, d, l) VALUES (3, 1, 1, [1]) USING TIMESTAMP -9223372036854775807
INSERT INTO t (p) VALUES (4)
INSERT INTO t (p, c, s) VALUES (4, 1, 1)
INSERT INTO t (p, c, d, u) VALUES (4, 1, 1, {a: 1, a: 2})
INSERT INTO t (p, c, d, u) VALUES (4, 1, 1, {})
INSERT INTO t (p, c, d, tu) VALUES (4, 1, 1, (1))
INSERT INTO t (p, c, d, tu) VALUES (4, 1, 3, 'a')
INSERT INTO t (p, c, d, u) VALUES (4, 1, 5, 0x0000000400000001)
INSERT INTO t (p, c, d, f) VALUES (4, 1, 7, 0x00000000)
INSERT INTO t (p, c, d, v) VALUES (4, 1, 8, ((('a'))))
INSERT INTO t (p, c, d, v) VALUES (4, 1, 9, (text) null)
INSERT INTO t (p, c, d, v) VALUES (4, 1, 10, (ascii) 'a')
INSERT INTO t (p, c, d, l) VALUES (4, 1, 11, (list<int>) [1])
INSERT INTO t (p, c, d, l) VALUES (4, 1, 12, (frozen<list<int>>) [1])
INSERT INTO t (p, c, d, l) VALUES (4, 1, 13, {})
INSERT INTO t (p, c, d, e) VALUES (4, 1, 14, [])
INSERT INTO t (p, c, d, v) VALUES (4, 1, - 15, 'a')
INSERT INTO t (p, c, d, v) VALUES (4, 1, +16, 'a')
INSERT INTO t (p, c, d, v) VALUES (4, 1, 17, "a")
INSERT INTO t (p, c, d, v) VALUES (4, 1, 18, 'a') USING TTL 1000 AND TTL 0
INSERT INTO t (p, c, d, v) VALUES (4, 1, 19, 'a') USING TTL null
INSERT INTO t (p, c, d, v) VALUES (4, 1, 20, 'a') USING TTL 630720001
INSERT INTO t (p, c, d, v) VALUES (4, 1, 21, 'a',)
INSERT INTO t (p, c, d, l) VALUES (4, 1, 22, [1,])
SELECT d, u, tu, v, l, f FROM t WHERE p = 4

-- Selectors
SELECT count('1') FROM t WHERE p = 1
SELECT count(2) FROM t WHERE p = 1
SELECT count(1) FROM t WHERE p = 1
SELECT system.count(*) FROM t WHERE p = 1
SELECT count(*) AS n, max(v), min(l), max(u), max(tu), count(m) FROM t WHERE p = 1
SELECT max(c), min(c) FROM t WHERE p = 1
SELECT count(*) FROM t WHERE p = 1 PER PARTITION LIMIT 1
SELECT count(*) FROM t WHERE p IN (1, 3) ORDER BY c ASC
SELECT count(*), v FROM t WHERE p = 1 ORDER BY c ASC
SELECT DISTINCT count(p) FROM t
SELECT DISTINCT count(*) FROM t
SELECT DISTINCT token(p) FROM t
SELECT DISTINCT * FROM t
SELECT DISTINCT (p) FROM t
SELECT DISTINCT p, s FROM t WHERE s = 1 ALLOW FILTERING
SELECT DISTINCT p FROM t WHERE p = 1 ORDER BY c ASC
SELECT (int) 1, (text) 'it''s', (int) p, (blob) v FROM t WHERE p = 1
SELECT 1 FROM t
SELECT null FROM t
SELECT m[1], e[1], u.a FROM t WHERE p = 1
SELECT l[0] FROM t WHERE p = 1
SELECT ttl(f), ttl(s) FROM t WHERE p = 1
SELECT "ttl"(v) FROM t WHERE p = 1
SELECT token(1) FROM t WHERE p = 1
SELECT token(v) FROM t WHERE p = 1
SELECT blobAsInt(textAsBlob(v)) FROM t WHERE p = 1

-- Restrictions
SELECT p FROM t WHERE p = 1; // end
SELECT p FROM t WHERE p = 1 AND v = '--' ALLOW FILTERING /* // */
SELECT * FROM t WHERE token(p) = -9223372036854775808
SELECT p FROM t WHERE token(p) < -9223372036854775808
SELECT p FROM t WHERE token(p) > -9223372036854775808 AND token(p) <= -9223372036854775808
SELECT p FROM t WHERE token(p) >= -9223372036854775808 AND token(p) < -9223372036854775808
SELECT p FROM t WHERE token(p) > 5 AND token(p) < 1
SELECT p FROM t WHERE token(p) = token(1)
SELECT p FROM t WHERE token(p) > null
SELECT p FROM t WHERE token(p) > token(1) AND p = 1
SELECT p FROM t WHERE token(p) >= token(2) AND p IN (1, 2)
SELECT p FROM t WHERE token(p) >= token(2) AND p > 0
SELECT p FROM t WHERE p = 1 AND c = null
SELECT p FROM t WHERE p = 1 AND v = null ALLOW FILTERING
SELECT p FROM t WHERE p = 1 AND (c) = (1) AND (d) > (0)
SELECT p FROM t WHERE p = 1 AND (c, d) > (0, 0) AND c < 2
SELECT p FROM t WHERE p = 1 AND (c, d) IN ()
SELECT p FROM t WHERE p = 1 AND (c, d) IN (1, 2)
SELECT p FROM t WHERE p = 1 AND (c) IN (1, 2)
SELECT p FROM t WHERE p = 1 AND (c, d) = ((1, 1))
SELECT p FROM t WHERE p = 1 AND (d) = (1) ALLOW FILTERING
SELECT p FROM t WHERE (p) = (1)
SELECT p FROM t WHERE (p = 1) AND ((c = 1))
SELECT p FROM t WHERE p = 1 AND u = {a: 1} ALLOW FILTERING
SELECT p FROM t WHERE p = 1 AND u.a = 1 ALLOW FILTERING
SELECT p FROM t WHERE p = 1 AND e CONTAINS 1 AND e CONTAINS 2 ALLOW FILTERING
SELECT p FROM t WHERE p = 1 AND f CONTAINS 1 AND f = [1] ALLOW FILTERING
SELECT p FROM t WHERE p = 1 AND v IN () ALLOW FILTERING
SELECT p, c AS x FROM t WHERE p = 1 ORDER BY x
SELECT * FROM t WHERE p IN (1, 2) ORDER BY c DESC
SELECT * FROM t WHERE p IN (1, 2) ORDER BY c ASC
SELECT p FROM t WHERE p = 1 LIMIT 2147483648
SELECT p FROM t WHERE p = 1 LIMIT 1 PER PARTITION LIMIT 1
SELECT p FROM t WHERE p = 1 OR p = 2
SELECT p FROM t WHERE p = 1 AND v IS NOT NULL
SELECT s FROM t WHERE p = 2 AND s = 2 ALLOW FILTERING
SELECT p FROM t WHERE p = 1;;
SELECT p FROM t WHERE p = 1 -- end
SELECT p FROM t WHERE p = 1 /* open
SELECT p FROM t WHERE p = 1 #
SELECT p FROM "" WHERE p = 1
SELECT p AS "" FROM t WHERE p = 1
SELECT json FROM t

-- Operations and conditions
INSERT INTO t (p, c, d, l) VALUES (5, 1, 1, [1, 2, 3, 4])
DELETE l[0], l[1] FROM t WHERE p = 5 AND c = 1 AND d = 1
UPDATE t SET l = [7] + l, l[0] = 8, l = l + [9], l[3] = 0 WHERE p = 5 AND c = 1 AND d = 1
UPDATE t SET f = (list<int>) [1] WHERE p = 5 AND c = 1 AND d = 1
UPDATE t SET e = e + (set<int>) {1}, m = m - (set<int>) {1} WHERE p = 5 AND c = 1 AND d = 1
UPDATE t SET e = e + (set<int>) {2}, m = m - (frozen<set<int>>) {1} WHERE p = 5 AND c = 1 AND d = 1
SELECT * FROM t WHERE p = 5
UPDATE t SET l[0] = 1, l[0] = 2 WHERE p = 1 AND c = 1 AND d = 1
UPDATE t SET l = l + [3], l = l - [3], l = [0] + l WHERE p = 1 AND c = 1 AND d = 1
UPDATE t SET u.a = 1, u.a = 2 WHERE p = 1 AND c = 1 AND d = 1
UPDATE t SET u = u + {a: 1} WHERE p = 1 AND c = 1 AND d = 1
UPDATE t SET l = l + null, e = e - null, m = m + null WHERE p = 1 AND c = 1 AND d = 1
UPDATE t SET m = m - {1: 'a'} WHERE p = 1 AND c = 1 AND d = 1
UPDATE t SET e = {2} + e WHERE p = 1 AND c = 1 AND d = 1
UPDATE t SET v = v WHERE p = 1 AND c = 1 AND d = 1
UPDATE t SET v = 'a' WHERE p = 1 AND (c, d) = (1, 1)
UPDATE t SET v = 'a' WHERE p = 1 AND (c, d) IN ((1, 1), (2, 1))
UPDATE t SET v = 'a' WHERE p = 1 AND c = 1 AND d = 1 IF NOT EXISTS
UPDATE t SET v = 'a' WHERE p IN (1) AND c = 1 AND d = 1 IF EXISTS
UPDATE t SET v = 'a' WHERE p = 1 AND c IN (1) AND d = 1 IF EXISTS
UPDATE t SET v = 'a' WHERE p = 1 AND c = 1 AND d = 1 IF v IN ()
UPDATE t SET v = 'a' WHERE p = 1 AND c = 1 AND d = 1 IF u = {}
UPDATE t SET v = 'a' WHERE p = 1 AND c = 1 AND d = 1 IF u = {a: null}
UPDATE t SET v = 'a' WHERE p = 1 AND c = 2 AND d = 1 IF u = {a: null}
UPDATE t SET v = 'a' WHERE p = 1 AND c = 1 AND d = 1 IF l[-1] = 1
UPDATE t SET v = 'a' WHERE p = 1 AND c = 1 AND d = 1 IF m[null] = 'a'
UPDATE t SET v = 'a' WHERE p = 1 AND c = 1 AND d = 1 IF e CONTAINS null
UPDATE t SET v = 'a' WHERE p = 1 AND c = 1 AND d = 1 IF v > null
UPDATE t SET v = 'a' WHERE p = 1 AND c = 1 AND d = 1 IF v = 'x' AND v = 'y'
UPDATE t SET s = 1 WHERE p = 1 AND c = 1 AND d = 1 IF v = 'x'
UPDATE t SET s = 1 WHERE p = 1 IF v = 'x'
DELETE v, v FROM t WHERE p = 1 AND c = 2 AND d = 1
DELETE FROM t WHERE p = 1 IF s = 5
DELETE FROM t WHERE p = 1 AND c = 1 IF s = 5
DELETE s FROM t WHERE p = 1 IF s = 5
DELETE FROM t USING TTL 1 WHERE p = 9
DELETE FROM t WHERE p = 9 AND c > 5 AND c < 1
DELETE v FROM t WHERE p = 9 AND c > 5 AND c < 1
DELETE v FROM t WHERE p = 9
DELETE * FROM t WHERE p = 9
SELECT * FROM t WHERE p = 1

-- Markers
INSERT INTO t (p, c, d, v, tu, u) VALUES (?, ?, (int) ?, :named, (?, ?), {a: ?}) USING TTL ? AND TIMESTAMP ?
INSERT INTO t (p, c, d, l) VALUES (?, ?, ?, [?])
UPDATE t SET l[?] = ?, m[?] = ?, e = e - ?, u.a = ? WHERE p = ? AND c IN ? AND d IN (?, ?)
UPDATE t SET m = m - ?, l = ? + l WHERE p = ? AND c = ? AND d = ? IF v IN ? AND m[?] = ? AND l[?] > ? AND u.a = ? AND e CONTAINS ?
DELETE l[?], m[?], e[?] FROM t USING TIMESTAMP ? WHERE p IN ? AND c = ? AND d = ?
SELECT v FROM t WHERE p = (int) ? AND (c, d) > (?, ?) AND (c, d) <= ? PER PARTITION LIMIT ? LIMIT ?
SELECT v FROM t WHERE p IN (?) AND (c, d) IN ?
SELECT v FROM t WHERE p = ? AND (c, d) IN (?, ?)
SELECT v FROM t WHERE token(p) > ? AND token(p) <= token(?)
SELECT v FROM t WHERE m[?] = ? AND m CONTAINS KEY ? AND l CONTAINS ? ALLOW FILTERING
SELECT (int) ?, m[?] FROM t WHERE p = blobAsInt(?)
SELECT ? FROM t
SELECT v FROM t WHERE p = blobAsInt((blob) ?)
BEGIN BATCH USING TIMESTAMP ? DELETE FROM t WHERE p = ?; DELETE FROM t WHERE p = ? APPLY BATCH
BEGIN BATCH DELETE FROM t WHERE p = ?; DELETE FROM t WHERE p = ? APPLY BATCH

-- Batches
BEGIN BATCH APPLY BATCH
BEGIN BATCH USING TIMESTAMP -9223372036854775808 DELETE FROM t WHERE p = 9 APPLY BATCH
BEGIN BATCH USING TTL 1 DELETE FROM t WHERE p = 9 APPLY BATCH
BEGIN BATCH DELETE FROM t WHERE p = 9;; APPLY BATCH
BEGIN LOGGED BATCH APPLY BATCH
BEGIN BATCH INSERT INTO t (p, c, d) VALUES (1, 1, 1) IF NOT EXISTS; INSERT INTO t (p, c, d) VALUES (1, 5, 5) USING TIMESTAMP 5 APPLY BATCH
BEGIN BATCH INSERT INTO t (p, c, d) VALUES (1, 1, 1) IF NOT EXISTS; UPDATE t USING TTL -1 SET v = 'a' WHERE p = 1 AND c = 1 AND d = 2 APPLY BATCH

-- Constants, hints and functions
CREATE TABLE n (k int PRIMARY KEY, a tinyint, b smallint, c int, d bigint, e varint, f float, g double, h decimal, i uuid, j timeuuid, o timestamp, q date, r time, w inet, x boolean, y duration, z blob, t text, s ascii)
INSERT INTO n (k, a) VALUES (1, 0x01)
INSERT INTO n (k, b) VALUES (1, 0x0102)
INSERT INTO n (k, c) VALUES (1, 0x01020304)
INSERT INTO n (k, t) VALUES (1, 0x41)
INSERT INTO n (k, z) VALUES (1, 0x1)
INSERT INTO n (k, z) VALUES (1, 'a')
INSERT INTO n (k, y) VALUES (1, '1h')
INSERT INTO n (k, y) VALUES (1, 1)
INSERT INTO n (k, x) VALUES (1, 'true')
INSERT INTO n (k, h) VALUES (1, NaN)
INSERT INTO n (k, o, w) VALUES (3, '', '')
INSERT INTO n (k, q) VALUES (4, '')
INSERT INTO n (k, r) VALUES (4, '')
INSERT INTO n (k, q) VALUES (5, '2023-02-30')
INSERT INTO n (k, r) VALUES (5, '24:00:00')
INSERT INTO n (k, r) VALUES (5, 86400000000000)
INSERT INTO n (k, o) VALUES (6, '2023-01-01T10:00:00Z')
INSERT INTO n (k, o) VALUES (7, '2023-01-01 10:00:00.123456+00:00')
INSERT INTO n (k, j) VALUES (7, 123e4567-e89b-42d3-a456-556642440000)
INSERT INTO n (k, s) VALUES (7, 'é')
INSERT INTO n (k, d) VALUES (8, (int) 1)
INSERT INTO n (k, e) VALUES (8, (smallint) 1)
INSERT INTO n (k, e) VALUES (8, (timestamp) 1)
INSERT INTO n (k, q) VALUES (8, (int) 1)
INSERT INTO n (k, r) VALUES (8, (bigint) 1)
INSERT INTO n (k, r) VALUES (9, (bigint) -1)
INSERT INTO n (k, d) VALUES (8, (counter) 1)
INSERT INTO n (k, o) VALUES (8, now())
INSERT INTO n (k, j) VALUES (8, uuid())
INSERT INTO n (k, q) VALUES (11, toDate((timestamp) 9223372036854775807))
INSERT INTO n (k, q) VALUES (12, toDate('2020-01-01'))
INSERT INTO n (k, o) VALUES (13, toTimestamp('2020-01-01'))
INSERT INTO n (k, o) VALUES (14, toTimestamp(5))
INSERT INTO n (k, c) VALUES (15, blobAsInt(0x))
INSERT INTO n (k, c) VALUES (16, blobAsInt(0x01))
INSERT INTO n (k, o) VALUES (17, dateOf(now()))
INSERT INTO n (k, q) VALUES (18, toDate(null))
INSERT INTO n (k, z) VALUES (19, (int) 1)
INSERT INTO n (k, c) VALUES (20, blobAsInt((int) 1))
INSERT INTO n (k, z) VALUES (21, (int) blobAsInt(0x00000001))
INSERT INTO n (k, e) VALUES (22, (int) 3000000000)
SELECT * FROM n

-- Table options
CREATE TABLE w6 (k int PRIMARY KEY) WITH compression = {'enabled': false} AND incremental_backups = 0 AND allow_auto_snapshot = 'No' AND speculative_retry = 'none' AND additional_write_policy = 'min(50ms, 99.9percentile)'
CREATE TABLE w7 (k int PRIMARY KEY) WITH compaction = {'class': 'UnifiedCompactionStrategy', 'scaling_parameters': 'T4'} AND speculative_retry = 'always'
CREATE TABLE w8 (k int PRIMARY KEY) WITH compaction = {'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'DAYS', 'compaction_window_size': 1, 'min_threshold': 2}
CREATE TABLE xm (k int PRIMARY KEY) WITH compaction = {'class': 'SizeTieredCompactionStrategy', 'min_threshold': 1}
CREATE TABLE xn (k int PRIMARY KEY) WITH compression = {'enabled': false, 'class': 'LZ4Compressor'}
CREATE TABLE xo (k int PRIMARY KEY) WITH speculative_retry = '100p'
CREATE TABLE w (k int PRIMARY KEY) WITH speculative_retry = 'soon'
CREATE TABLE w1 (k int PRIMARY KEY) WITH speculative_retry = '99PERCENTILE' AND additional_write_policy = '10ms' AND read_repair = 'none'
CREATE TABLE w2 (k int PRIMARY KEY) WITH speculative_retry = NONE AND read_repair = NONE AND comment = plain
CREATE TABLE w3 (k int PRIMARY KEY) WITH compression = {'enabled': false} AND cdc = 'yes' AND incremental_backups = 1 AND allow_auto_snapshot = 'maybe'
CREATE TABLE w4 (k int PRIMARY KEY) WITH compression = {} AND caching = {} AND compaction = {'class': 'LeveledCompactionStrategy'}
CREATE TABLE w5 (k int PRIMARY KEY) WITH compression = {'class': 'ZstdCompressor', 'compression_level': 3} AND caching = {'keys': 'none', 'rows_per_partition': 10} AND extensions = {'a': 0x01}
SELECT table_name, additional_write_policy, allow_auto_snapshot, bloom_filter_fp_chance, caching, cdc, comment, compaction, compression, crc_check_chance, dclocal_read_repair_chance, extensions, incremental_backups, memtable, read_repair, read_repair_chance, speculative_retry FROM system_schema.tables WHERE keyspace_name = '<ks>' AND table_name > 'w'
CREATE TABLE x2 (k int PRIMARY KEY) WITH memtable = 'other'
CREATE TABLE x3 (k int PRIMARY KEY) WITH bloom_filter_fp_chance = 0
CREATE TABLE x4 (k int PRIMARY KEY) WITH min_index_interval = 0
CREATE TABLE x5 (k int PRIMARY KEY) WITH max_index_interval = 1
CREATE TABLE x6 (k int PRIMARY KEY) WITH caching = {'key': 'ALL'}
CREATE TABLE x7 (k int PRIMARY KEY) WITH caching = {'keys': 'SOME'}
CREATE TABLE x8 (k int PRIMARY KEY) WITH caching = 'ALL'
CREATE TABLE x9 (k int PRIMARY KEY) WITH compression = {'class': 'Zip'}
CREATE TABLE xa (k int PRIMARY KEY) WITH compression = {'sstable_compression': 'LZ4Compressor'}
CREATE TABLE xb (k int PRIMARY KEY) WITH compression = {'class': 'LZ4Compressor', 'chunk_length_in_kb': 3}
CREATE TABLE xc (k int PRIMARY KEY) WITH compression = {'class': 'LZ4Compressor', 'level': 3}
CREATE TABLE xd (k int PRIMARY KEY) WITH compaction = {'class': 'LeveledCompactionStrategy', 'size': 3}
CREATE TABLE xe (k int PRIMARY KEY) WITH compaction = {'class': 'com.acme.LeveledCompactionStrategy'}
CREATE TABLE xf (k int PRIMARY KEY) WITH read_repair_chance = 0.1
CREATE TABLE xg (k int PRIMARY KEY) WITH dclocal_read_repair_chance = 0.0
CREATE TABLE xh (k int PRIMARY KEY) WITH comment = {'a': 'b'}
CREATE TABLE xi (k int PRIMARY KEY) WITH compression = {'chunk_length_in_kb': 64}
CREATE TABLE xj (k int PRIMARY KEY) WITH gc_grace_seconds = 1.5
CREATE TABLE xk (k int PRIMARY KEY) WITH comment = null
CREATE TABLE xl (k int PRIMARY KEY) WITH caching = {'keys': 'ALL', 'keys': 'NONE'}

-- Definitions
CREATE TABLE yp (P int PRIMARY KEY, PT int, P1 int)
CREATE TABLE <223 bytes> (k int PRIMARY KEY)
CREATE KEYSPACE "a-b" WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}
CREATE TYPE json (a int)
CREATE TYPE count (a int)
DROP TYPE IF EXISTS text
CREATE TABLE y2 (k int, c int, PRIMARY KEY (k, c)) WITH CLUSTERING ORDER BY (c DESC) AND CLUSTERING ORDER BY (c ASC)
CREATE TABLE y3 (k int, c int, d int, PRIMARY KEY (k, c, d)) WITH CLUSTERING ORDER BY (c DESC) AND CLUSTERING ORDER BY (d DESC)
CREATE TABLE y4 (k int PRIMARY KEY, v set<frozen<list<duration>>>)
CREATE TABLE y5 (k int PRIMARY KEY, v frozen<set<duration>>)
CREATE TABLE y6 (k int PRIMARY KEY, v frozen<vector<int, 2>>)
CREATE TABLE y8 (k int PRIMARY KEY, v vector<int, 8193>)
CREATE TABLE y9 (k int PRIMARY KEY, v list<tuple<list<int>>>, w list<vector<int, 2>>)
CREATE TABLE ya (k int PRIMARY KEY, v frozen<frozen<list<int>>>)
CREATE TABLE yb (k int PRIMARY KEY, v byte)
CREATE TABLE yc (k int PRIMARY KEY, "" int)
CREATE TABLE yd (k int PRIMARY KEY, default int, unset int, replace int, mbean int, key int, ttl int, list int, count int)
CREATE TABLE ye (k int PRIMARY KEY, P1D int)
CREATE TABLE "y-f" (k int PRIMARY KEY)
CREATE TABLE yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy (k int PRIMARY KEY)
CREATE TABLE IF NOT EXISTS t (k absent PRIMARY KEY)
CREATE TABLE IF NOT EXISTS t (k int PRIMARY KEY) WITH speed = 1
CREATE TABLE absent.t (k int PRIMARY KEY)
CREATE TYPE byte (a int)
CREATE TYPE list (a int)
CREATE TYPE frozen (a int)
CREATE TYPE key (a int)
CREATE TYPE ttl (a int)
CREATE TYPE <ks>.text (a int)
CREATE TYPE "int" (a int)
CREATE TYPE "a b" (a int)
CREATE TYPE IF NOT EXISTS u (a int, a int)
CREATE TYPE u2 (a frozen<u>)
CREATE TABLE uu (k int PRIMARY KEY, v u2)
ALTER TYPE u ADD l list<int>
ALTER TYPE u RENAME a TO b AND b TO a
ALTER TYPE u RENAME a TO z
ALTER TYPE u ADD du duration
ALTER TYPE IF EXISTS absent ADD a int
ALTER TYPE absent.u ADD a int
ALTER TABLE t ADD a1 int, a2 int
ALTER TABLE t ADD (a3 int, a3 int)
ALTER TABLE t DROP (v, v)
ALTER TABLE t ADD v blob
ALTER TABLE t DROP l
ALTER TABLE t ADD l set<int>
ALTER TABLE t ADD l list<int>
ALTER TABLE t RENAME c TO x AND x TO y
ALTER TABLE t WITH CLUSTERING ORDER BY (c ASC)
ALTER TABLE IF EXISTS absent.t ADD a int
ALTER TABLE n WITH id = 123e4567-e89b-42d3-a456-556642440000

-- Indexes and sizes
CREATE INDEX <ks>.i0 ON n (a)
CREATE INDEX i1 ON n ()
CREATE INDEX i2 ON n (b, c)
CREATE INDEX i3 ON n (c) USING 'legacy_local_table'
CREATE INDEX i4 ON n (d) USING 'SAI'
CREATE INDEX i5 ON n (e) USING 'storageattachedindex'
CREATE INDEX i6 ON n (t)
CREATE INDEX i7 ON n (s) USING 'sai'
CREATE INDEX i8 ON n (z) USING 'sai'
CREATE INDEX i9 ON n (f) USING ''
CREATE CUSTOM INDEX ia ON n (g) USING 'legacy_local_table'
CREATE INDEX "i-b" ON n (h)
CREATE INDEX ic ON n (i) WITH OPTIONS = {}
SELECT index_name, kind, options FROM system_schema.indexes WHERE keyspace_name = '<ks>' AND table_name = 'n'
INSERT INTO n (k, t) VALUES (1, '<70000 bytes>')
INSERT INTO n (k, t) VALUES (1, '<65535 bytes>')
CREATE TABLE big (k text, c text, d text, e set<text>, PRIMARY KEY (k, c, d))
INSERT INTO big (k, c, d) VALUES ('', 'a', 'a')
SELECT * FROM big WHERE k = ''
SELECT * FROM big WHERE k = '<70000 bytes>'
SELECT * FROM big WHERE k = 'a' AND c = '<70000 bytes>'
SELECT * FROM big WHERE k = 'a' AND c > '<70000 bytes>'
DELETE FROM big WHERE k = 'a' AND c = '<70000 bytes>'
INSERT INTO big (k, c, d) VALUES ('a', '<40000 bytes>', '<40000 bytes>')
INSERT INTO big (k, c, d, e) VALUES ('a', '', '', {'<70000 bytes>'})
CREATE TABLE vs (p int, c int, e set<int> STATIC, a vector<int, 1>, b vector<int, 1>, PRIMARY KEY (p, c))
INSERT INTO vs (p, c, e) VALUES (1, 1, {1})
SELECT c FROM vs WHERE e CONTAINS 1 ALLOW FILTERING
SELECT c FROM vs WHERE e CONTAINS 2 ALLOW FILTERING
CREATE INDEX ON vs (b)
SELECT c FROM vs WHERE b > [1] ALLOW FILTERING
SELECT c FROM vs WHERE b > [1] AND a = [1] ALLOW FILTERING

-- Counters
CREATE TABLE cn (k int PRIMARY KEY, c counter)
UPDATE cn SET c = c -1 WHERE k = 1
UPDATE cn SET c = 1 + c WHERE k = 1
UPDATE cn SET c = c - -1, c = c + 5 WHERE k = 1
UPDATE cn SET c = c + (bigint) 1 WHERE k = 1
UPDATE cn SET c = c + blobAsBigint(0x0000000000000001) WHERE k = 1
SELECT c, counterAsBlob(c), max(c) FROM cn
SELECT bigintAsBlob(c) FROM cn
SELECT k FROM cn WHERE c > 1 ALLOW FILTERING
SELECT ttl(c) FROM cn
ALTER TABLE cn DROP c
ALTER TABLE cn ADD v int

-- Keyspaces
CREATE KEYSPACE <ks>_2 WITH durable_writes = true
CREATE KEYSPACE <ks>_2 WITH replication = {'replication_factor': 1}
CREATE KEYSPACE <ks>_2 WITH replication = {'class': 'LocalStrategy'}
CREATE KEYSPACE <ks>_2 WITH replication = 'SimpleStrategy'
CREATE KEYSPACE <ks>_2 WITH replication = {'class': 'SimpleStrategy', 'replication_factor': -1}
CREATE KEYSPACE <ks>_2 WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 0} AND durable_writes = 'yes'
SELECT * FROM system_schema.keyspaces WHERE keyspace_name = '<ks>_2'
ALTER KEYSPACE <ks>_2 WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 2}
ALTER KEYSPACE <ks>_2 WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': 1}
SELECT * FROM system_schema.keyspaces WHERE keyspace_name = '<ks>_2'
ALTER KEYSPACE <ks>_2 WITH replication = {'class': 'NetworkTopologyStrategy'}
SELECT * FROM system_schema.keyspaces WHERE keyspace_name = '<ks>_2'
CREATE KEYSPACE IF NOT EXISTS <ks>_2 WITH replication = {'class': 'Absent'}
DROP KEYSPACE <ks>_2
DROP KEYSPACE <ks>_2
DROP KEYSPACE system
DROP TABLE IF EXISTS absent.t
DROP TABLE absent.t
DROP TYPE IF EXISTS absent.t
TRUNCATE absent

-- DESCRIBE
DESCRIBE TYPE u2
DESCRIBE ONLY KEYSPACE <ks>
DESCRIBE TABLE cn
DESCRIBE TABLE big
DESCRIBE INDEX i7

-- Refusals
CREATE TYPE ru (a int, l list<int>)
CREATE TYPE rk (a int)
CREATE TABLE r (p int, c int, d int, v int, l list<int>, f frozen<list<int>>, k rk, PRIMARY KEY (p, c, d))
CREATE TABLE rp (p frozen<rk> PRIMARY KEY, v int)
CREATE TABLE rc (p int PRIMARY KEY, n counter)
CREATE TABLE rx (p int PRIMARY KEY, u ru)
CREATE TABLE rx (p int PRIMARY KEY, v int, v text)
CREATE TABLE rx (p int, v int)
CREATE TABLE rx (p int PRIMARY KEY, v int, PRIMARY KEY (v))
CREATE TABLE rx (p int PRIMARY KEY, v frozen<system.u>)
CREATE TYPE rx (a rk)
ALTER TYPE rk ADD self frozen<rk>
ALTER TYPE rk ADD b int
ALTER TYPE ru RENAME nothing TO b
ALTER TYPE ru RENAME a TO l
ALTER TYPE ru DROP a
ALTER TABLE r DROP k
ALTER TABLE r RENAME c TO v
ALTER THING r
DROP THING r
CREATE KEYSPACE <ks> WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}
ALTER KEYSPACE <ks> WITH replication = {'class': 'NoSuchStrategy'}
CREATE INDEX ON r (f)
CREATE INDEX ON r (p)
CREATE CUSTOM INDEX ON r (v)
CREATE INDEX ri ON r (v)
CREATE INDEX ri ON r (l)
CREATE INDEX IF NOT EXISTS ri ON r (l)
SELECT * FROM r WHERE p IN (1, 2) AND v = 1
SELECT * FROM r WHERE l CONTAINS KEY 1 ALLOW FILTERING
SELECT * FROM r WHERE p = 1 AND (c, d) = (1, 2, 3)
SELECT * FROM r WHERE p
SELECT k.nothing FROM r
SELECT count(p, c) FROM r
SELECT * FROM r USING TIMEOUT 1s
UPDATE r SET c = 1 WHERE p = 1 AND c = 1 AND d = 1
DELETE c FROM r WHERE p = 1 AND c = 1 AND d = 1
UPDATE r SET v = 1 WHERE p = 1 AND c = 1 AND d = 1 AND v = 1
UPDATE r SET v = 1 WHERE p = 1 AND c = 1 AND d = 1 IF v[0] = 1
UPDATE rc SET n = n - -9223372036854775808 WHERE p = 1
BEGIN UNLOGGED BATCH UPDATE rc SET n = n + 1 WHERE p = 1; DELETE FROM r WHERE p = 1 APPLY BATCH
BEGIN COUNTER BATCH USING TIMESTAMP 1 UPDATE rc SET n = n + 1 WHERE p = 1 APPLY BATCH
BEGIN BATCH USING TIMESTAMP 1 INSERT INTO r (p, c, d) VALUES (1, 1, 1) IF NOT EXISTS APPLY BATCH
BEGIN BATCH INSERT INTO r (p, c, d) VALUES (1, 1, 1) IF NOT EXISTS; DELETE FROM rp WHERE p = {a: 1} APPLY BATCH
BEGIN BATCH INSERT INTO r (p, c, d) VALUES (1, 1, 1) IF NOT EXISTS; DELETE FROM r WHERE p = 1 AND c = 1 AND d = 1 IF EXISTS APPLY BATCH

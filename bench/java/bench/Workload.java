package bench;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletionStage;

/** What one request is. The values are those of ../../workload.hpp. Threads may share it. */
final class Workload {
  private static final String INSERT_TEXT =
      "The quick brown fox jumps over the lazy dog, then naps till noon";
  private static final int BATCH_SIZE = 16;

  private final Options options;
  private final CqlSession session;
  private final BoundStatement unbound;
  private final ByteBuffer upload;
  private final Rows rows;
  private final boolean owns;

  Workload(Options options, CqlSession session) {
    this.options = options;
    this.session = session;
    PreparedStatement prepared = session.prepare(options.cql());
    unbound = prepared.bind();
    upload = ByteBuffer.allocate(options.bytes());
    rows = new Rows(prepared.getResultSetDefinitions());
    owns = options.shape().equals("owned");
  }

  CompletionStage<AsyncResultSet> send(long key) {
    return session.executeAsync(statement(key));
  }

  /** Reads every column, and throws if the rows are wrong. */
  void check(AsyncResultSet answer, long key) {
    boolean isRight =
        switch (options.work()) {
          case "select" -> answer.remaining() == 1 && isPoint(answer.one(), key);
          case "page" ->
              answer.remaining() == options.rows()
                  && (owns ? rows.tallyOwned(answer) : rows.tally(answer)) == options.tally();
          default -> true;
        };
    if (!isRight) throw new IllegalStateException("an answer has wrong rows");
  }

  private Statement<?> statement(long key) {
    return switch (options.work()) {
      case "select", "page" -> keyed(key);
      case "insert" -> insert(key);
      case "upload" -> keyed(key).set(1, upload, TypeCodecs.BLOB);
      case "batch" -> {
        BoundStatement[] inserts = new BoundStatement[BATCH_SIZE];
        for (int index = 0; index < BATCH_SIZE; index++) inserts[index] = insert(key);
        yield BatchStatement.newInstance(BatchType.UNLOGGED, inserts);
      }
      default -> throw new IllegalArgumentException("there is no such work");
    };
  }

  private BoundStatement keyed(long key) {
    return unbound.set(0, key, TypeCodecs.BIGINT);
  }

  private BoundStatement insert(long key) {
    return keyed(key).set(1, INSERT_TEXT, TypeCodecs.TEXT);
  }

  /** The canned server answers every select with key 42. */
  private boolean isPoint(Row row, long key) {
    long k = row.get(0, TypeCodecs.BIGINT);
    int size = owns ? row.get(1, TypeCodecs.TEXT).length() : row.getBytesUnsafe(1).remaining();
    return (k == key || k == 42) && size == INSERT_TEXT.length();
  }
}

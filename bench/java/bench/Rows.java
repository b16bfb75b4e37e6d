package bench;

import static com.datastax.oss.driver.api.core.ProtocolVersion.V4;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.ColumnDefinition;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.data.GettableByIndex;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.VectorType;
import com.datastax.oss.driver.api.core.type.codec.ExtraTypeCodecs;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.datastax.oss.protocol.internal.ProtocolConstants;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.ToLongFunction;

/**
 * Reads every value of a page, and gives the tally of ../../workload.hpp.
 *
 * <p>Codecs are chosen once, from the statement's types, because the driver's getters look theirs
 * up for each value. A text or blob column stays the buffer that it came in.
 */
final class Rows {
  private record Owned(long id, Instant ts, double score, boolean flag, String name, UUID tag) {}

  /** Gives the tally of a value that is not null. */
  private interface Cell {
    long tally(ByteBuffer bytes);
  }

  // Values are put here so that the compiler has to produce them.
  private Object keptObject;
  private double keptNumber;

  private final Cell[] columns;

  Rows(ColumnDefinitions definitions) {
    List<DataType> types = new ArrayList<>();
    for (ColumnDefinition column : definitions) types.add(column.getType());
    columns = cellsOf(types);
  }

  long tally(AsyncResultSet page) {
    long sum = 0;
    for (Row row : page.currentPage()) sum += tallyFields(row, columns);
    return sum;
  }

  /** Keeps all the rows of the page at once. */
  long tallyOwned(AsyncResultSet page) {
    List<Owned> kept = new ArrayList<>(page.remaining());
    long sum = 0;
    for (Row row : page.currentPage()) {
      Owned owned =
          new Owned(
              TypeCodecs.BIGINT.decodePrimitive(row.getBytesUnsafe(0), V4),
              row.get(1, TypeCodecs.TIMESTAMP),
              TypeCodecs.DOUBLE.decodePrimitive(row.getBytesUnsafe(2), V4),
              TypeCodecs.BOOLEAN.decodePrimitive(row.getBytesUnsafe(3), V4),
              row.get(4, TypeCodecs.TEXT),
              row.get(5, TypeCodecs.UUID));
      kept.add(owned);
      sum += owned.id() + owned.name().length() + 4;
    }
    keptObject = kept;
    return sum;
  }

  private static long tallyFields(GettableByIndex fields, Cell[] cells) {
    long sum = 0;
    for (int index = 0; index < cells.length; index++) {
      ByteBuffer bytes = fields.getBytesUnsafe(index);
      if (bytes != null) sum += cells[index].tally(bytes);
    }
    return sum;
  }

  private Cell[] cellsOf(List<DataType> types) {
    return types.stream().map(this::cellOf).toArray(Cell[]::new);
  }

  private Cell cellOf(DataType type) {
    if (type instanceof VectorType vector) {
      TypeCodec<float[]> codec = ExtraTypeCodecs.floatVectorToArray(vector.getDimensions());
      return bytes -> codec.decode(bytes, V4).length;
    }
    return switch (type.getProtocolCode()) {
      case ProtocolConstants.DataType.INT -> bytes -> TypeCodecs.INT.decodePrimitive(bytes, V4);
      case ProtocolConstants.DataType.BIGINT ->
          bytes -> TypeCodecs.BIGINT.decodePrimitive(bytes, V4);
      case ProtocolConstants.DataType.DOUBLE ->
          bytes -> keep(TypeCodecs.DOUBLE.decodePrimitive(bytes, V4));
      case ProtocolConstants.DataType.FLOAT ->
          bytes -> keep(TypeCodecs.FLOAT.decodePrimitive(bytes, V4));
      case ProtocolConstants.DataType.VARCHAR,
              ProtocolConstants.DataType.ASCII,
              ProtocolConstants.DataType.BLOB ->
          ByteBuffer::remaining;
      default -> {
        TypeCodec<Object> codec = CodecRegistry.DEFAULT.codecFor(type);
        ToLongFunction<Object> tally = tallyOfDecoded(type);
        yield bytes -> tally.applyAsLong(codec.decode(bytes, V4));
      }
    };
  }

  private ToLongFunction<Object> tallyOfDecoded(DataType type) {
    return switch (type) {
      case ListType list -> tallyOfItems(list.getElementType());
      case SetType set -> tallyOfItems(set.getElementType());
      case TupleType tuple -> tallyOfFields(tuple.getComponentTypes());
      case UserDefinedType own -> tallyOfFields(own.getFieldTypes());
      case MapType map -> {
        ToLongFunction<Object> keys = tallyOfItems(map.getKeyType());
        ToLongFunction<Object> values = tallyOfItems(map.getValueType());
        yield decoded ->
            keys.applyAsLong(((Map<?, ?>) decoded).keySet())
                + values.applyAsLong(((Map<?, ?>) decoded).values());
      }
      default -> tallyOfScalar(type);
    };
  }

  private ToLongFunction<Object> tallyOfScalar(DataType type) {
    return switch (type.getProtocolCode()) {
      case ProtocolConstants.DataType.TINYINT,
              ProtocolConstants.DataType.SMALLINT,
              ProtocolConstants.DataType.INT,
              ProtocolConstants.DataType.BIGINT ->
          decoded -> ((Number) decoded).longValue();
      case ProtocolConstants.DataType.VARCHAR -> decoded -> ((String) decoded).length();
      default ->
          decoded -> {
            keptObject = decoded;
            return 1;
          };
    };
  }

  private ToLongFunction<Object> tallyOfItems(DataType itemType) {
    ToLongFunction<Object> tally = tallyOfDecoded(itemType);
    return decoded -> {
      long sum = 0;
      for (Object item : (Collection<?>) decoded) sum += tally.applyAsLong(item);
      return sum;
    };
  }

  private ToLongFunction<Object> tallyOfFields(List<DataType> types) {
    Cell[] cells = cellsOf(types);
    return decoded -> tallyFields((GettableByIndex) decoded, cells);
  }

  private long keep(double number) {
    keptNumber = number;
    return 1;
  }
}

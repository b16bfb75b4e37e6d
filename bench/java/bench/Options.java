package bench;

import java.util.HashMap;
import java.util.Map;

/** The arguments of ../../options.hpp. The runner gives every setting. */
record Options(
    int port,
    String work,
    String way,
    String cql,
    String shape,
    int inFlight,
    int threads,
    int rows,
    long tally,
    int bytes,
    int rate,
    boolean tls,
    boolean lz4,
    long warmUpNanos,
    long durationNanos,
    int coalesceMicros) {

  /** The words are separated by tabs. Of two with one name, the later counts. */
  static Options parse(String line) {
    Map<String, String> given = new HashMap<>();
    for (String word : line.split("\t")) {
      String[] nameAndValue = word.split("=", 2);
      given.put(nameAndValue[0], nameAndValue[1]);
    }
    return new Options(
        Integer.parseInt(given.get("port")),
        given.get("work"),
        given.get("way"),
        given.get("cql"),
        given.get("shape"),
        Integer.parseInt(given.get("in_flight")),
        Integer.parseInt(given.get("threads")),
        Integer.parseInt(given.get("rows")),
        Long.parseLong(given.get("tally")),
        Integer.parseInt(given.get("bytes")),
        Integer.parseInt(given.get("rate")),
        given.get("tls").equals("1"),
        given.get("lz4").equals("1"),
        Math.round(Double.parseDouble(given.get("warm_up")) * 1e9),
        Math.round(Double.parseDouble(given.get("seconds")) * 1e9),
        Integer.parseInt(given.get("coalesce")));
  }

  /** Equal for the runs that take the same paths through the driver. */
  String codePaths() {
    return String.join(" ", work, way, cql, shape, "tls=" + tls, "lz4=" + lz4);
  }
}

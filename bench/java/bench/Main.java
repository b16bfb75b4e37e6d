package bench;

import com.datastax.oss.driver.api.core.CqlSession;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * The Java driver 4 as a peer. One JVM serves every run, so that it is warm: each line of standard
 * input has the arguments of a run, and is answered by a line with its reading or its failure.
 *
 * <p>Setting: coalesce=MICROSECONDS, for which writes wait for others.
 */
public final class Main {
  // For how long a run waits for the JVM to stop compiling.
  private static final Duration NEW_PATHS_PATIENCE = Duration.ofSeconds(5);
  private static final Duration USUAL_PATIENCE = Duration.ofSeconds(1);

  // Overrides the first run's arguments for one before it, which has the common paths compiled.
  private static final String PRELUDE =
      "\twork=select\tcql=SELECT k, v FROM bench.kv WHERE k = ?\tshape=wide\trows=1"
          + "\tway=callback\tin_flight=64\twarm_up=8\tseconds=0.5";

  // A session that closes with no quiet period makes Netty complain of a late listener.
  private static final Logger LATE_LISTENERS =
      Logger.getLogger("io.netty.util.concurrent.DefaultPromise.rejectedExecution");

  private final Set<String> warmPaths = new HashSet<>();

  void main() throws IOException {
    LATE_LISTENERS.setLevel(Level.OFF);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      try {
        if (warmPaths.isEmpty()) measure(Options.parse(line + PRELUDE));
        IO.println(measure(Options.parse(line)));
      } catch (GeneralSecurityException | RuntimeException failure) {
        IO.println(failure.toString().replace('\n', ' '));
      }
    }
    System.exit(0);
  }

  private String measure(Options options) throws GeneralSecurityException {
    Duration patience = warmPaths.add(options.codePaths()) ? NEW_PATHS_PATIENCE : USUAL_PATIENCE;
    long began = System.nanoTime();
    try (CqlSession session = Sessions.connect(options)) {
      Workload workload = new Workload(options, session);
      Meter meter = new Meter(options, System.nanoTime() - began, patience.toNanos());
      new Run(options, workload, meter).start();
      return meter.awaitReading();
    }
  }
}

package bench;

import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The twin of ../../meter.cpp, which gives the reasons for its choices. Change them together.
 *
 * <p>This one leaves the process running, and does not charge for the JVM's compilers. While they
 * are busy a measurement counts as more warm-up, until its patience ends. Any thread may use it.
 */
final class Meter {
  /** One request in flight. The time is 0 unless its latency is sampled. */
  record Ticket(long key, long startedNanos) {}

  private record Totals(long wall, long cpu, long compiling, long requests) {}

  private static final int KEY_COUNT = 4096;
  private static final int SAMPLE_PERIOD = 17;
  private static final double BUCKETS_PER_E = 100;
  private static final int BUCKETS = 3000;
  private static final double QUIET_COMPILER_SHARE = 0.05;

  private final Options options;
  private final long connectNanos;
  private final long patienceEnd;
  private final long keyCount;
  private final AtomicLong started = new AtomicLong();
  private final AtomicLong finished = new AtomicLong();
  private final AtomicIntegerArray latencies = new AtomicIntegerArray(BUCKETS);
  private final CompletableFuture<String> figures = new CompletableFuture<>();
  private volatile boolean isOver;
  private volatile long phaseEnd;
  private Totals begin; // null while warming up

  /** Begins the warm-up. */
  Meter(Options options, long connectNanos, long patienceNanos) {
    this.options = options;
    this.connectNanos = connectNanos;
    keyCount = options.work().equals("page") ? 1 : KEY_COUNT;
    phaseEnd = System.nanoTime() + options.warmUpNanos();
    patienceEnd = phaseEnd + patienceNanos;
  }

  /** Waits for the reading, as JSON, or throws the first failure. Then the run is over. */
  String awaitReading() {
    try {
      return "{" + figures.join() + ",\"peak_kib\":" + Jvm.liveHeapKib() + "}";
    } finally {
      isOver = true;
    }
  }

  boolean isOver() {
    return isOver;
  }

  void fail(Throwable why) {
    figures.completeExceptionally(why);
  }

  /** Call just before binding a request's values. */
  Ticket start() {
    long number = started.getAndIncrement();
    boolean isTimed = options.inFlight() == 1 || options.rows() > 1 || number % SAMPLE_PERIOD == 0;
    return new Ticket(number % keyCount, isTimed ? System.nanoTime() : 0);
  }

  /** Call once the answer has been read and checked. */
  void finish(Ticket request) {
    if (request.startedNanos() != 0) {
      double bucket = Math.log(System.nanoTime() - request.startedNanos() + 1) * BUCKETS_PER_E;
      latencies.incrementAndGet(Math.min((int) bucket, BUCKETS - 1));
    }
    long count = finished.incrementAndGet();
    if (count % options.inFlight() == 0) endWindow(count);
  }

  /** Calls send at the rate of the options, with the time at which each request was due. */
  void pace(Consumer<Ticket> send) {
    for (long due = System.nanoTime(); !isOver; due += 1_000_000_000 / options.rate()) {
      sleepUntil(due);
      send.accept(new Ticket(start().key(), due));
    }
  }

  /** Measures doing nothing, which counts as one request. */
  void idle() {
    while (!figures.isDone()) {
      sleepUntil(phaseEnd);
      endWindow(finished.incrementAndGet());
    }
  }

  private static void sleepUntil(long due) {
    for (long left; (left = due - System.nanoTime()) > 0; ) LockSupport.parkNanos(left);
  }

  private synchronized void endWindow(long requests) {
    long now = System.nanoTime();
    if (now < phaseEnd || figures.isDone()) return;
    Totals end = new Totals(now, Jvm.cpuNanos(), Jvm.compilingNanos(), requests);
    if (begin != null && (now >= patienceEnd || wasQuietUntil(end))) {
      figures.complete(figuresUntil(end));
      return;
    }
    for (int bucket = 0; bucket < BUCKETS; bucket++) latencies.set(bucket, 0);
    begin = end;
    phaseEnd = now + options.durationNanos();
  }

  private boolean wasQuietUntil(Totals end) {
    return end.compiling() - begin.compiling() < QUIET_COMPILER_SHARE * (end.wall() - begin.wall());
  }

  private double latencyMicros(double quantile) {
    double remaining = quantile * IntStream.range(0, BUCKETS).map(latencies::get).sum();
    int bucket = 0;
    while (bucket < BUCKETS - 1 && (remaining -= latencies.get(bucket)) > 0) bucket++;
    return Math.exp((bucket + 0.5) / BUCKETS_PER_E) / 1e3;
  }

  private String figuresUntil(Totals end) {
    double requests = end.requests() - begin.requests();
    return String.format(
        Locale.ROOT,
        "\"cpu_us\":%f,\"per_second\":%f,\"p50_us\":%f,\"p99_us\":%f,\"p999_us\":%f,"
            + "\"connect_ms\":%f",
        (end.cpu() - begin.cpu() - (end.compiling() - begin.compiling())) / 1e3 / requests,
        requests * 1e9 / (end.wall() - begin.wall()),
        latencyMicros(0.5),
        latencyMicros(0.99),
        latencyMicros(0.999),
        connectNanos / 1e6);
  }
}

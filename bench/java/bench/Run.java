package bench;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Issues the requests of one run, in its way, until the meter says that it is over. */
record Run(Options options, Workload workload, Meter meter) {
  private record Pending(Meter.Ticket ticket, CompletableFuture<AsyncResultSet> answer) {}

  /** Returns at once. Failures go to the meter. */
  void start() {
    switch (options.way()) {
      case "callback" -> {
        for (int chain = 0; chain < options.inFlight(); chain++) send(meter.start(), true);
      }
      case "future" -> {
        for (int thread = 0; thread < options.threads(); thread++) onThread(this::waitForWindows);
      }
      case "paced" -> onThread(() -> meter.pace(due -> send(due, false)));
      case "idle" -> onThread(meter::idle);
      default -> throw new IllegalArgumentException("there is no such way");
    }
  }

  private void onThread(Runnable work) {
    Thread.ofPlatform().uncaughtExceptionHandler((_, why) -> meter.fail(why)).start(work);
  }

  private void complete(Meter.Ticket ticket, AsyncResultSet answer) {
    workload.check(answer, ticket.key());
    meter.finish(ticket);
  }

  private void send(Meter.Ticket ticket, boolean sendsNext) {
    workload
        .send(ticket.key())
        .whenComplete(
            (answer, failure) -> {
              try {
                if (failure != null) throw failure;
                complete(ticket, answer);
                if (sendsNext && !meter.isOver()) send(meter.start(), true);
              } catch (Throwable why) {
                meter.fail(why);
              }
            });
  }

  private void waitForWindows() {
    List<Pending> window = new ArrayList<>();
    while (!meter.isOver()) {
      while (window.size() < options.inFlight() / options.threads()) {
        Meter.Ticket ticket = meter.start();
        window.add(new Pending(ticket, workload.send(ticket.key()).toCompletableFuture()));
      }
      // The last first, so that this thread is woken about once.
      window.getLast().answer().join();
      for (Pending each : window) complete(each.ticket(), each.answer().join());
      window.clear();
    }
  }
}

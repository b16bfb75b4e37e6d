package bench;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import jnr.ffi.LibraryLoader;

/** What the process has used. It needs -XX:-UseDynamicNumberOfCompilerThreads. */
public final class Jvm {
  /** Public, so that JNR can implement it. */
  public interface Libc {
    int clock_gettime(int clock, long[] secondsAndNanos);
  }

  private static final Libc LIBC = LibraryLoader.create(Libc.class).load("c");
  private static final int CLOCK_PROCESS_CPUTIME_ID = 2;
  private static final List<File> COMPILER_THREADS = findCompilerThreads();

  private Jvm() {}

  /** The JVM's own figure moves in steps of 10 ms. */
  static long cpuNanos() {
    long[] time = new long[2];
    LIBC.clock_gettime(CLOCK_PROCESS_CPUTIME_ID, time);
    return time[0] * 1_000_000_000 + time[1];
  }

  /** The CPU time of the compilers. The JVM's own figure leaves out a compilation under way. */
  static long compilingNanos() {
    return COMPILER_THREADS.stream()
        .mapToLong(thread -> Long.parseLong(read(thread, "schedstat").split(" ")[0]))
        .sum();
  }

  private static List<File> findCompilerThreads() {
    return Arrays.stream(new File("/proc/self/task").listFiles())
        .filter(thread -> read(thread, "comm").contains("CompilerThre"))
        .toList();
  }

  private static String read(File thread, String file) {
    try {
      return Files.readString(thread.toPath().resolve(file));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Collects the garbage to find out. */
  static long liveHeapKib() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getCollectionUsage() != null)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum()
        / 1024;
  }
}

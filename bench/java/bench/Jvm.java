package bench;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;

/** What the process has used. It needs -XX:-UseDynamicNumberOfCompilerThreads. */
final class Jvm {
  private static final Linker LINKER = Linker.nativeLinker();
  private static final MethodHandle CLOCK_GETTIME =
      LINKER.downcallHandle(
          LINKER.defaultLookup().findOrThrow("clock_gettime"),
          FunctionDescriptor.ofVoid(JAVA_INT, ADDRESS));
  private static final int CLOCK_PROCESS_CPUTIME_ID = 2;
  private static final List<File> COMPILER_THREADS = findCompilerThreads();

  private Jvm() {}

  /** The JVM's own figure moves in steps of 10 ms. */
  static long cpuNanos() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment time = arena.allocate(JAVA_LONG, 2);
      CLOCK_GETTIME.invokeExact(CLOCK_PROCESS_CPUTIME_ID, time);
      return time.getAtIndex(JAVA_LONG, 0) * 1_000_000_000 + time.getAtIndex(JAVA_LONG, 1);
    } catch (Throwable failure) {
      throw new IllegalStateException(failure);
    }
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

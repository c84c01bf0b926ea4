package dev.idempotent.spring.internal.run;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Lets a few lines through in each period, and leaves the rest to the debug level. */
public final class LogThrottle {
  private static final Log LOG = LogFactory.getLog("dev.idempotent");
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final int LINES_PER_PERIOD = 10;

  private final Consumer<Object> logger;
  private final AtomicLong periodStart = new AtomicLong(System.nanoTime());
  private final AtomicLong lines = new AtomicLong();

  public LogThrottle(Consumer<Object> logger) {
    this.logger = logger;
  }

  public void log(Supplier<String> line) {
    long start = periodStart.get();
    long now = System.nanoTime();
    long leftOut =
        now - start > QUIET_NANOS && periodStart.compareAndSet(start, now)
            ? lines.getAndSet(0) - LINES_PER_PERIOD
            : 0;
    if (lines.incrementAndGet() <= LINES_PER_PERIOD) {
      logger.accept(
          leftOut > 0
              ? line.get() + " (and " + leftOut + " like it that were not logged)"
              : line.get());
    } else if (LOG.isDebugEnabled()) {
      LOG.debug(line.get());
    }
  }
}

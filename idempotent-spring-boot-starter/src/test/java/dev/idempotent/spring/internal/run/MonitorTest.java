package dev.idempotent.spring.internal.run;

import static dev.idempotent.spring.internal.run.Job.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.TestApp;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** Before Java 24, a virtual thread that waits while it holds a monitor blocks its carrier too. */
@Tag("server")
class MonitorTest {

  @Test
  void aCallWaitsForRedisWithoutHoldingAMonitor() throws InterruptedException {
    Job job = new Job();
    try (RedisServer redis = RedisServer.start();
        ConfigurableApplicationContext app =
            TestApp.of(Work.class).withRedis(redis.host(), redis.port()).start()) {
      Thread caller = new Thread(() -> app.getBean(Work.class).pay(job.id));

      redis.freeze();
      caller.start();
      assertThat(waitingInTheGuard(caller).getLockedMonitors()).as("at the claim").isEmpty();
      redis.thaw();

      job.awaitStart();
      redis.freeze();
      job.started().complete("paid");
      assertThat(waitingInTheGuard(caller).getLockedMonitors()).as("at the completion").isEmpty();
      redis.thaw();
      caller.join();
    }
  }

  @SuppressWarnings("deprecation") // Java 17 has no threadId().
  private static ThreadInfo waitingInTheGuard(Thread thread) {
    long[] id = {thread.getId()};
    return soon()
        .until(
            () -> ManagementFactory.getThreadMXBean().getThreadInfo(id, true, false)[0],
            info ->
                info.getThreadState() == Thread.State.WAITING
                    && isIn(info, Driver.class)
                    && !isIn(info, Job.class));
  }

  private static boolean isIn(ThreadInfo thread, Class<?> type) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals(type.getName()));
  }

  static class Work {
    @Idempotent(key = "#id", lease = "5m")
    public void pay(String id) {
      Job.runBlocking(id);
    }
  }
}

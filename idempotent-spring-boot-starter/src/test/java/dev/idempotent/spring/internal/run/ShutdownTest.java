package dev.idempotent.spring.internal.run;

import static dev.idempotent.spring.internal.run.Ends.refusalOf;
import static dev.idempotent.spring.internal.run.Job.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Timeout(180)
class ShutdownTest {

  @Test
  void runningCallsAreSettledBeforeTheConnectionCloses() {
    Job request = new Job();
    Job async = new Job();
    Job thread = new Job();
    Job failing = new Job();
    Job last = new Job();
    ConfigurableApplicationContext app = TestApp.of(Work.class).withMvc().start();
    String prefix = TestApp.prefix(app);
    Work work = app.getBean(Work.class);
    Lifecycle guard = app.getBean(GuardLifecycle.class);
    Lifecycle server = app.getBean("webServerGracefulShutdown", Lifecycle.class);
    CompletableFuture<HttpResponse<String>> response =
        new Http(TestApp.url(app)).postAsync("/work?id=" + request.id, "{}");
    work.async(async.id);
    CompletableFuture<?> plain = onThread(() -> work.blocking(thread.id));
    CompletableFuture<?> failed = work.future(failing.id);
    CompletableFuture<?> justInTime = work.future(last.id);
    Stream.of(request, async, thread).forEach(Job::awaitStart);

    CompletableFuture<?> closed = onThread(app::close);
    soon().until(() -> !server.isRunning());
    request.started().complete("paid");
    assertThat(response.join().body()).isEqualTo("paid");
    async.started().complete("paid");
    soon().until(() -> !guard.isRunning());
    thread.started().complete("paid");
    failing.started().completeExceptionally(new IllegalStateException());
    assertThat(closed).isNotDone();
    // Its completion is one that waits for the next batch.
    last.started().complete("paid");
    CompletableFuture.allOf(closed, plain, justInTime).join();

    assertThat(Ends.failureOf(failed)).isInstanceOf(IllegalStateException.class);
    try (ConfigurableApplicationContext next =
        TestApp.of(Work.class).properties("idempotent.key-prefix=" + prefix).start()) {
      Work again = next.getBean(Work.class);
      assertThat(List.of(request, async, thread, last))
          .allMatch(job -> refusalOf(again.future(job.id)).equals("duplicate_request"));
      assertThat(again.future(failing.quick().id).join()).isEqualTo("run 2");
    }
  }

  @Test
  @Tag("server")
  void workThatOutlastsTheGracePeriodKeepsItsKeyAndDoesNotHoldShutdownUp() {
    Job job = new Job();
    ConfigurableApplicationContext app =
        TestApp.of(Work.class)
            .properties("spring.lifecycle.timeout-per-shutdown-phase=100ms")
            .start();
    String key = TestApp.prefix(app) + "work:" + job.id;
    CompletableFuture<String> running = app.getBean(Work.class).future(job.id);

    app.close();

    assertThat(RedisServer.shared().cli("EXISTS", key)).isEqualTo("1");
    job.started().complete("paid");
    assertThat(running.join()).isEqualTo("paid");
  }

  private static CompletableFuture<?> onThread(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task).start());
  }

  @EnableAsync
  @RestController
  static class Work {
    @PostMapping("/work")
    @Idempotent(name = "work", key = "#id")
    public String blocking(@RequestParam String id) {
      return Job.runBlocking(id);
    }

    @Async
    @Idempotent(name = "work", key = "#id")
    public void async(String id) {
      Job.runBlocking(id);
    }

    @Idempotent(name = "work", key = "#id")
    public CompletableFuture<String> future(String id) {
      return Job.run(id);
    }
  }
}

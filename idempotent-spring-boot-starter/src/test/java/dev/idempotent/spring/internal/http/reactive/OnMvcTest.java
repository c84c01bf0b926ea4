package dev.idempotent.spring.internal.http.reactive;

import static dev.idempotent.spring.internal.run.Job.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.internal.run.Job;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.multipart.MultipartFile;

/** The shared cases on Spring MVC, and the asynchronous results that only it has. */
class OnMvcTest extends WebCases {

  @Override
  TestApp stack(Class<?>... common) {
    return TestApp.of(with(common, Handlers.class, Users.class)).withMvc();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/future", "/callable", "/task", "/deferred"})
  void anAsynchronousResultIsHeldReleasedAndReplayed(String path) {
    CompletableFuture<HttpResponse<String>> first = http.postAsync(path, order);
    job.awaitStart();
    assertProblem(http.post(path, order), 409, "request_in_progress");
    job.quick().started().completeExceptionally(new IllegalStateException("declined"));
    assertThat(first.join().body()).isEqualTo("caught: declined");

    assertThat(http.post(path, order).body()).isEqualTo("run 2");
    assertThat(http.post(path, order).body()).isEqualTo("run 2");
  }

  @Test
  void aDuplicateOnErrorThatIsSetOnADeferredResultIsA409() {
    CompletableFuture<HttpResponse<String>> first = http.postAsync("/deferred", order);
    soon().until(() -> job.runs() == 1);
    assertProblem(http.post("/deferred", order), 409, "request_in_progress");

    job.started().completeExceptionally(new UnsupportedOperationException());

    assertThat(first.join().statusCode()).isEqualTo(409);
  }

  @Test
  void aDeferredResultThatIsSetBeforeMvcTakesItIsNotSentUntilItsKeyIsSettled() {
    CompletableFuture<HttpResponse<String>> first = http.postAsync("/early-deferred", order);
    job.awaitStart();
    assertThatExceptionOfType(TimeoutException.class)
        .isThrownBy(() -> first.get(300, TimeUnit.MILLISECONDS));

    job.started().complete("keep");

    assertThat(first.join().body()).isEqualTo("early");
    assertProblem(http.post("/early-deferred", order), 409, "duplicate_request");
  }

  @Test
  void aTaskThatOutlastsItsRequestHoldsItsKeyAndStillKnowsItsHeaders() {
    assertThat(http.post("/slow-task", order, "X-Again", "yes").body()).isEqualTo("too slow");
    job.awaitStart();
    assertProblem(http.post("/slow-task", order), 409, "request_in_progress");

    job.quick().started().complete("paid");

    noClaimIsLeft();
    http.post("/slow-task", order);
    soon().until(() -> job.runs() == 2);
  }

  @Test
  void aTaskThatNeverStartsFreesItsKey() {
    assertThat(http.post("/dropped-task", order).body()).isEqualTo("never started");
    noClaimIsLeft();
    assertThat(http.post("/dropped-task", order).body()).isEqualTo("never started");
  }

  @Test
  void aDeferredResultsTimeOutIsNotTakenForTheWorksFailure() {
    assertThat(http.post("/slow-deferred", order).statusCode()).isEqualTo(503);

    noClaimIsLeft();
    assertProblem(http.post("/slow-deferred", order), 409, "outcome_unknown");
  }

  @Test
  void aHandlerThatReturnsAMonoStaysOnItsRequestsThread() {
    job.quick();
    http.post("/orders", order);

    assertThat(job.threads())
        .singleElement()
        .asString()
        .containsAnyOf("http-nio", "tomcat-handler");
  }

  @RestController
  static class Handlers {
    @PostMapping("/session")
    public void session(HttpSession started) {}

    @PostMapping("/upload")
    @Idempotent
    public String upload(@RequestPart MultipartFile file) throws IOException {
      return "got " + new String(file.getBytes(), UTF_8);
    }

    @PostMapping("/keyed-upload")
    @IdempotencyKey
    public String keyedUpload(@RequestPart MultipartFile file) throws IOException {
      return upload(file);
    }

    @PostMapping("/future")
    @Idempotent(key = "#order.id", onDuplicate = OnDuplicate.REPLAY)
    public CompletableFuture<String> future(@RequestBody Till.Purchase order) {
      return Job.run(order.id());
    }

    @PostMapping("/callable")
    @Idempotent(key = "#order.id", onDuplicate = OnDuplicate.REPLAY)
    public Callable<String> callable(@RequestBody Till.Purchase order) {
      return () -> Job.runBlocking(order.id());
    }

    @PostMapping("/task")
    @Idempotent(key = "#order.id", onDuplicate = OnDuplicate.REPLAY)
    public WebAsyncTask<String> task(@RequestBody Till.Purchase order) {
      return new WebAsyncTask<>(callable(order));
    }

    @PostMapping("/deferred")
    @Idempotent(
        key = "#order.id",
        onDuplicate = OnDuplicate.REPLAY,
        duplicateOn = UnsupportedOperationException.class)
    @SuppressWarnings("FutureReturnValueIgnored")
    public DeferredResult<String> deferred(@RequestBody Till.Purchase order) {
      DeferredResult<String> result = new DeferredResult<>();
      Job.run(order.id())
          .handle(
              (text, error) ->
                  error == null ? result.setResult(text) : result.setErrorResult(error));
      return result;
    }

    /** The job runs in {@code releaseIf}, and so holds up the settling. */
    @PostMapping("/early-deferred")
    @Idempotent(
        key = "#order.id",
        releaseIf = "T(dev.idempotent.spring.internal.run.Job).runBlocking(#order.id) != 'keep'")
    public DeferredResult<String> earlyDeferred(
        @RequestBody Till.Purchase order, HttpServletRequest request) {
      DeferredResult<String> result = new DeferredResult<>();
      Thread setter = new Thread(() -> result.setResult("early"));
      DeferredResultProcessingInterceptor justBeforeMvcTakesIt =
          new DeferredResultProcessingInterceptor() {
            @Override
            public <T> void preProcess(NativeWebRequest ignored, DeferredResult<T> taken) {
              setter.start();
              soon().until(() -> setter.getState() != Thread.State.RUNNABLE);
            }
          };
      WebAsyncUtils.getAsyncManager(request)
          .registerDeferredResultInterceptor(setter, justBeforeMvcTakesIt);
      return result;
    }

    @PostMapping("/slow-task")
    @Idempotent(key = "#order.id", releaseIf = "header('x-again') == 'yes'")
    public WebAsyncTask<String> slowTask(@RequestBody Till.Purchase order) {
      // The request is held until its work has started, and so cannot time out before.
      CompletableFuture<Void> started = new CompletableFuture<>();
      WebAsyncTask<String> task =
          new WebAsyncTask<>(
              1L,
              work -> {
                new Thread(work).start();
                started.join();
              },
              () -> {
                started.complete(null);
                return Job.runBlocking(order.id());
              });
      task.onTimeout(() -> "too slow");
      return task;
    }

    @PostMapping("/dropped-task")
    @Idempotent(key = "#order.id")
    public WebAsyncTask<String> droppedTask(@RequestBody Till.Purchase order) {
      WebAsyncTask<String> task = new WebAsyncTask<>(1L, dropped -> {}, callable(order));
      task.onTimeout(() -> "never started");
      return task;
    }

    @PostMapping("/slow-deferred")
    @Idempotent(key = "#order.id")
    public DeferredResult<ResponseEntity<String>> slowDeferred(@RequestBody Till.Purchase order) {
      return new DeferredResult<>(1L, ResponseEntity.status(503).build());
    }
  }

  @EnableMethodSecurity
  static class Users {
    @Bean
    Filter logIn() {
      return (request, response, chain) -> {
        HttpServletRequest in = (HttpServletRequest) request;
        if (in.getHeader("X-User") != null) {
          SecurityContextHolder.getContext()
              .setAuthentication(
                  new TestingAuthenticationToken(
                      in.getHeader("X-User"), "", "ROLE_" + in.getHeader("X-Role")));
        }
        try {
          chain.doFilter(request, response);
        } finally {
          SecurityContextHolder.clearContext();
        }
      };
    }
  }
}

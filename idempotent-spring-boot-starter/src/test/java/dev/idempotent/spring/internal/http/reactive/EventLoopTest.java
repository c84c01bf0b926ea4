package dev.idempotent.spring.internal.http.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotency;
import dev.idempotent.servers.ChildJvm;
import dev.idempotent.spring.testing.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.blockhound.BlockHound;

/** BlockHound rewrites the JDK's classes for good, so it gets a JVM of its own. */
@Tag("server")
class EventLoopTest {

  @Test
  void nothingOfOursBlocksAnEventLoopAndTheCheckCanTell() {
    try (ChildJvm jvm =
        ChildJvm.start(
            List.of("-XX:+AllowRedefinitionToAddDeleteMethods", "-Djdk.attach.allowAttachSelf"),
            Watched.class)) {
      assertThat(jvm.awaitLine("guarded:")).as(jvm.output()).endsWith(" blocked 0 times");
      assertThat(jvm.awaitLine("blocking API:")).doesNotEndWith(" blocked 0 times");
    }
  }

  static final class Watched {
    private static final List<Throwable> BLOCKED = new CopyOnWriteArrayList<>();

    private Watched() {}

    public static void main(String[] args) {
      BlockHound.builder()
          .loadIntegrations()
          // Whether a log line blocks is up to the application's appenders.
          .allowBlockingCallsInside("ch.qos.logback.classic.Logger", "callAppenders")
          .blockingMethodCallback(method -> BLOCKED.add(new Throwable(method.toString())))
          .install();
      OnWebFluxTest cases =
          new OnWebFluxTest() {
            @Override
            TestApp stack(Class<?>... common) {
              return super.stack(with(common, Careless.class));
            }
          };
      cases.start();
      try {
        exercise(cases);
        report("guarded:");
        cases.http.post("/careless", "{}");
        report("blocking API:");
      } catch (Throwable failure) {
        failure.printStackTrace(System.out);
      } finally {
        System.exit(0);
      }
    }

    private static void exercise(OnWebFluxTest cases) {
      for (String path : List.of("/orders", "/no-repeat", "/payments", "/stacked")) {
        cases.newJob();
        cases.aDuplicateOfRunningWorkIsToldWhenToRetryAndAFailureLetsItIn(path);
      }
      cases.newJob();
      cases.aDuplicateIsAProblemEvenBesideACatchAllAdviceOfTheHighestOrder("/several");
      cases.newJob();
      cases.anyKindOfResponseIsReplayed("/list", "application/x-ndjson", 200);
      cases.newJob();
      cases.twentyCopiesAtOnceRunOnce("/payments");
      List<Runnable> plain =
          List.of(
              cases::aMissingOrMalformedKeyIs400,
              cases::errorsFollowWhatTheClientAccepts,
              cases::callersAreToldApartByNameCredentialAndSession,
              cases::aReplayedResultIsTheFirstOne,
              cases::aRetryGetsTheFirstStatusHeadersAndBodyButNoCookie,
              cases::aFormCountsByItsFields,
              cases::anUploadCountsByItsContentAndTheHandlerCanStillReadIt,
              cases::aResponseOverTheLimitReachesTheFirstCallerWholeAndIsNotKept,
              cases::aBodyThatTheHandlerReadsLaterCountsTooUpToALimit);
      for (Runnable step : plain) {
        cases.newJob();
        step.run();
      }
    }

    private static void report(String phase) {
      BLOCKED.forEach(call -> call.printStackTrace(System.out));
      System.out.println(phase + " blocked " + BLOCKED.size() + " times");
      BLOCKED.clear();
    }
  }

  @RestController
  static class Careless {
    private final Idempotency idempotency;

    Careless(Idempotency idempotency) {
      this.idempotency = idempotency;
    }

    @PostMapping("/careless")
    public void markOnTheEventLoop() {
      IntStream.range(0, 20).forEach(i -> idempotency.checkAndMark("k" + i, Duration.ofSeconds(1)));
    }
  }
}

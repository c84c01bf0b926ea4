package dev.idempotent.compatibility.release;

import static dev.idempotent.compatibility.release.Instance.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever one version has stored, the other honours. Each test runs in both directions. */
@ReleaseGate
class SideBySideTest {
  private final Deployment deployment = Deployment.get();
  private final String id = UUID.randomUUID().toString();

  /** A caller whose first request goes to {@code writer}, and whose next goes to the other. */
  record Route(Version writer, Setup setup, Caller caller) {
    Instance first() {
      return Deployment.get().instance(writer, setup);
    }

    Instance second() {
      return Deployment.get().instance(writer.other(), setup);
    }

    Request signed(Request request) {
      return caller.signIn(first()).apply(request);
    }
  }

  static Stream<Route> routes() {
    List<Route> routes = new ArrayList<>();
    for (Version writer : Version.values()) {
      for (Setup setup : Setup.values()) {
        Caller.of(setup).forEach(caller -> routes.add(new Route(writer, setup, caller)));
      }
    }
    return routes.stream();
  }

  static Stream<Route> mvcRoutes() {
    return routes().filter(route -> route.setup != Setup.WEBFLUX);
  }

  static Stream<Route> eachStore() {
    return mvcRoutes().filter(route -> route.caller == Caller.PRINCIPAL);
  }

  static Stream<Route> routesFromTheRelease() {
    return routes().filter(route -> route.writer == Version.RELEASE);
  }

  static Stream<Arguments> frontsOnRoutes() {
    return routes()
        .flatMap(
            route ->
                Front.of(route.setup, route.caller).stream()
                    .map(front -> Arguments.of(front, route)));
  }

  @ParameterizedTest
  @EnumSource
  void theApplicationRunsOnTheJarsOfItsVersion(Version version) throws IOException {
    assertThat(deployment.jvm(version).output())
        .contains("core: " + version.jars().get(0).toRealPath().toUri().toURL())
        .contains("starter: " + version.starter().toRealPath().toUri().toURL());
  }

  /** If a sign-in had no effect, both versions would agree on the address and prove nothing. */
  @ParameterizedTest
  @MethodSource("routesFromTheRelease")
  void eachCallerIsOfTheKindThatItStandsFor(Route route) {
    route.first().send(route.signed(Front.KEY_OF_PARTS.request(id))).assertSuccess();

    assertThat(deployment.storedKeys(id))
        .singleElement()
        .asString()
        .contains(route.caller.inReleasedKey);
  }

  @ParameterizedTest
  @MethodSource("frontsOnRoutes")
  void aCallIsKnownToTheOtherWhileItRunsAndAfterwards(Front front, Route route) {
    Request request = route.signed(front.request(id));
    Instance second = route.second();
    int runs = second.runs();

    Instance.Overlap overlap = route.first().whileRunning(request, () -> second.send(request));

    Answer original = overlap.call().assertSuccess();
    assertThat(overlap.meanwhile().outcome())
        .as("%s, %s", front, route)
        .isEqualTo("request_in_progress");
    assertDuplicate(front, route, original, second.retry(request));
    if (front.isDurable()) {
      assertThat(deployment.storedKeys(id)).hasSize(1);
      deployment.loseKeys(id);
      assertDuplicate(front, route, original, second.retry(request));
    }
    assertThat(second.runs()).isEqualTo(runs);
  }

  @ParameterizedTest
  @MethodSource("mvcRoutes")
  void aTokenOfOneIsSpentOnceAtTheOther(Route route) {
    UnaryOperator<Request> signed = route.caller.signIn(route.first());
    String token = route.first().send(signed.apply(Request.get("/token"))).assertSuccess().body();
    Request submit = signed.apply(Request.post("/token").with("Submit-Token", token));

    Instance.Overlap overlap =
        route.second().whileRunning(submit, () -> route.first().send(submit));

    overlap.call().assertSuccess();
    assertThat(overlap.meanwhile().outcome()).isEqualTo("request_in_progress");
    assertThat(route.first().retry(submit).outcome()).isEqualTo("duplicate_request");
  }

  @ParameterizedTest
  @MethodSource("eachStore")
  void anUnknownOutcomeStaysUnknown(Route route) {
    Request request = route.signed(Request.json("/in-doubt", id));

    assertThat(route.first().send(request).status()).isEqualTo(500);

    assertThat(route.second().retry(request).outcome()).isEqualTo("outcome_unknown");
  }

  @ParameterizedTest
  @MethodSource("eachStore")
  void aResultThatWasNotKeptIsStillDone(Route route) {
    Request request = route.signed(Request.json("/too-large", id));

    route.first().send(request).assertSuccess();

    assertThat(route.second().retry(request).outcome()).isEqualTo("result_unavailable");
  }

  @ParameterizedTest
  @MethodSource("mvcRoutes")
  void aMarkOfOneIsSeenAndForgottenByTheOther(Route route) {
    Request mark = route.signed(Request.get("/mark/" + id));

    assertThat(route.first().send(mark).body()).isEqualTo("true");
    assertThat(route.second().send(mark).body()).isEqualTo("false");
    route.second().send(route.signed(Request.get("/forget/" + id))).assertSuccess();
    assertThat(route.first().send(mark).body()).isEqualTo("true");
  }

  /** The routes overlap, so that the window is waited out only once. */
  @Test
  void aBurstThatBeginsAtOneEndsAtTheOther() {
    record Burst(Route route, CompletableFuture<Answer> earlier, CompletableFuture<Answer> later) {}
    Set<String> seen = new HashSet<>(deployment.storedKeys("debounce."));
    List<Burst> bursts = new ArrayList<>();
    for (Route route : mvcRoutes().toList()) {
      Request request = route.signed(Request.post("/debounce/" + UUID.randomUUID()));
      CompletableFuture<Answer> earlier = route.first().begin(request);
      // The later call follows at once, or the other routes would use up this one's window.
      await().until(() -> seen.addAll(deployment.storedKeys("debounce.")));
      bursts.add(new Burst(route, earlier, route.second().begin(request)));
    }

    for (Burst burst : bursts) {
      burst.later.join().assertSuccess();
      assertThat(burst.earlier.join().outcome()).as("%s", burst.route).isEqualTo("superseded");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aMessageThatOneHandledIsSkippedByTheOther(Version writer) {
    Version reader = writer.other();
    Map<String, Object> settings =
        Map.of("bootstrap.servers", deployment.kafka.getBrokersAsString());
    try (KafkaProducer<String, String> kafka =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      deliver(kafka, writer, id);
      deployment.jvm(writer).awaitLine("shipped " + id);
      deliver(kafka, reader, id);
      deliver(kafka, reader, "after " + id);
      deployment.jvm(reader).awaitLine("shipped after " + id);
    }

    assertThat(deployment.jvm(reader).output().lines().filter(line -> line.startsWith("shipped")))
        .doesNotContain("shipped " + id);
  }

  private static void deliver(KafkaProducer<String, String> kafka, Version to, String message) {
    assertThat(kafka.send(new ProducerRecord<>(Deployment.topic(to), message)))
        .succeedsWithin(Duration.ofMinutes(1));
  }

  private static void assertDuplicate(Front front, Route route, Answer original, Answer duplicate) {
    String expected = front.replays() ? original.outcome() : "duplicate_request";
    assertThat(duplicate.outcome()).as("%s, %s", front, route).isEqualTo(expected);
    if (front.replays()) {
      assertThat(duplicate.body()).as("%s, %s", front, route).isEqualTo(original.body());
      assertThat(duplicate.header("Location")).isEqualTo(original.header("Location"));
      assertThat(duplicate.header("Content-Type")).isEqualTo(original.header("Content-Type"));
    }
    if (front.takesHeader()) {
      assertThat(duplicate.header("Idempotent-Replayed")).hasValue("true");
    }
  }
}

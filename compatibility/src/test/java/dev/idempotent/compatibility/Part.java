package dev.idempotent.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.RabbitServer;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.util.function.SingletonSupplier;

/**
 * Something that an outside project may have: a profile of outside-pom.xml, packages of this
 * module's main sources, settings, and a check that it works.
 */
enum Part {
  LETTUCE("plain"),
  JEDIS("plain"),
  REDISSON("plain"),
  NO_REDIS("plain") {
    @Override
    List<String> properties() {
      return List.of("idempotent.store=jdbc");
    }
  },
  JSON("json") {
    @Override
    void check(RunningApplication app) {
      assertThat(app.process.output()).contains("replay is equal: true");
    }
  },
  MVC("web", "mvc") {
    @Override
    void check(RunningApplication app) throws Exception {
      checkWeb(app);
      String token = app.get("/checkout").body();
      assertThat(app.post("/checkout", "", "Submit-Token", token).statusCode()).isEqualTo(200);
      assertProblem(app.post("/checkout", "", "Submit-Token", token), 409);
    }
  },
  WEBFLUX("webflux") {
    @Override
    void check(RunningApplication app) throws Exception {
      checkWeb(app);
    }
  },
  DATABASE("database") {
    @Override
    void check(RunningApplication app) {
      assertThat(app.process.output()).contains("refunds: [1]");
    }
  },
  ACTUATOR {
    @Override
    List<String> properties() {
      return List.of(
          "management.endpoints.web.exposure.include=idempotent,metrics,health",
          "management.endpoint.health.show-components=always");
    }

    @Override
    void check(RunningApplication app) throws Exception {
      assertThat(app.get("/actuator/idempotent").body()).contains("place-order");
      assertThat(app.get("/actuator/health/idempotent").body()).contains("\"UP\"");
      assertThat(app.get("/actuator/idempotent/keys?key=idem:place-order:1").statusCode())
          .isEqualTo(200);
      assertThat(app.get("/actuator/metrics/idempotent.calls").body()).contains("place-order");
    }
  },
  SPRINGDOC {
    @Override
    void check(RunningApplication app) throws Exception {
      assertThat(app.get("/v3/api-docs").body()).contains("\"Idempotency-Key\"", "\"422\"");
    }
  },
  KAFKA("kafka") {
    @Override
    List<String> properties() {
      return List.of("spring.kafka.bootstrap-servers=" + kafka.obtain());
    }

    @Override
    void check(RunningApplication app) {
      assertHandledOnce(app, "kafka");
    }
  },
  RABBIT("rabbit") {
    @Override
    List<String> properties() {
      RabbitServer rabbit = RabbitServer.shared();
      return List.of("spring.rabbitmq.addresses=" + rabbit.host() + ":" + rabbit.port());
    }

    @Override
    void check(RunningApplication app) {
      assertHandledOnce(app, "rabbit");
    }
  },
  AOT {
    @Override
    List<String> properties() {
      return List.of("spring.aot.enabled=true");
    }

    @Override
    void check(RunningApplication app) {
      assertThat(app.process.output()).contains("Starting AOT-processed");
    }
  };

  private static final String ORDER = "{\"id\": \"1\"}";
  private static final SingletonSupplier<String> kafka = SingletonSupplier.of(Part::startKafka);

  private final String packages;

  Part(String... packages) {
    this.packages = String.join(" ", packages);
  }

  String profile() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  List<String> packages() {
    return packages.isEmpty() ? List.of() : List.of(packages.split(" "));
  }

  List<String> properties() {
    return List.of();
  }

  /** For the parts that choose the store. */
  void check(RunningApplication app) throws Exception {
    assertThat(app.process.output())
        .contains("by key: sent refused sent", "by arguments: sent refused sent");
    assertThat(app.redis.cli("KEYS", "idem:*").isEmpty()).isEqualTo(this == NO_REDIS);
  }

  private static void checkWeb(RunningApplication app) throws Exception {
    assertRunsOnce(app, "/orders");
    assertRunsOnce(app, "/comments");

    HttpResponse<String> first = app.post("/payments", ORDER, "Idempotency-Key", "k");
    HttpResponse<String> retry = app.post("/payments", ORDER, "Idempotency-Key", "k");
    assertThat(List.of(first.statusCode(), retry.statusCode())).containsOnly(201);
    assertThat(retry.body()).isEqualTo(first.body());
    assertThat(retry.headers().allValues("Location"))
        .containsExactlyElementsOf(first.headers().allValues("Location"))
        .hasSize(1);
    assertThat(retry.headers().firstValue("Idempotent-Replayed")).hasValue("true");
    assertProblem(app.post("/payments", "{\"id\": \"2\"}", "Idempotency-Key", "k"), 422);
    assertProblem(app.post("/payments", ORDER), 400);
  }

  private static void assertRunsOnce(RunningApplication app, String path) throws Exception {
    assertThat(app.post(path, ORDER).statusCode()).isEqualTo(200);
    assertProblem(app.post(path, ORDER), 409);
  }

  private static void assertProblem(HttpResponse<String> response, int status) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    assertThat(response.headers().firstValue("Content-Type").orElseThrow())
        .startsWith("application/problem+json");
    assertThat(response.body()).contains("\"code\"");
  }

  private static void assertHandledOnce(RunningApplication app, String broker) {
    app.process.awaitLine(broker + ": last");
    assertThat(app.process.output()).containsOnlyOnce(broker + ": first");
  }

  private static String startKafka() {
    EmbeddedKafkaKraftBroker broker = new EmbeddedKafkaKraftBroker(1, 1, "events");
    broker.afterPropertiesSet();
    return broker.getBrokersAsString();
  }
}

package dev.idempotent.spring.autoconfigure;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.CallerResolver;
import dev.idempotent.spring.KeyScope;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.run.ServletRequests;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.filter.RequestContextFilter;

@ExtendWith(OutputCaptureExtension.class)
class ConfigurationTest {

  @ParameterizedTest
  @ValueSource(strings = {"600", "600s", "10m", "PT10M"})
  @Tag("server")
  void theTtlCanBeWrittenInAnyUsualWay(String ttl) {
    try (var app = TestApp.of(Orders.class).properties("idempotent.ttl=" + ttl).start()) {
      app.getBean(Orders.class).place("1");

      assertThat(
              Integer.parseInt(
                  RedisServer.shared().cli("TTL", TestApp.prefix(app) + "place-order:1")))
          .isBetween(570, 600);
    }
  }

  @Test
  @Tag("server")
  void anOperationsPropertiesOverrideItsAnnotation() {
    try (var app =
        TestApp.of(Orders.class)
            .properties(
                "idempotent.operations.refund.ttl=2h", "idempotent.operations.refund.lease=45")
            .start()) {
      app.getBean(Orders.class).refund("1");

      assertThat(
              Integer.parseInt(RedisServer.shared().cli("TTL", TestApp.prefix(app) + "refund:1")))
          .isBetween(7100, 7200);
      assertThat(app.getBean(Policies.class).all())
          .extracting(policy -> policy.operation().lease())
          .containsExactlyInAnyOrder(null, Duration.ofSeconds(45));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ttl=0, idempotent.ttl must be positive",
    "ttl=soon, idempotent.ttl",
    "store-timeout=-1s, idempotent.store-timeout must be positive",
    "store=mongo, idempotent.store",
    "key-prefix={app}:, one cluster node",
    "http.header=Idempotency Key, not a header's name",
    "operations.refund.lease=0, idempotent.operations.refund"
  })
  void aBadPropertyStopsTheStartAndIsNamed(String property, String cause) {
    assertThatThrownBy(() -> TestApp.of().properties("idempotent." + property).start())
        .hasStackTraceContaining(cause);
  }

  @Test
  void memoryIsNeverChosenSilently(CapturedOutput log) {
    assertThatThrownBy(() -> TestApp.of(Orders.class).withoutRedis().start())
        .hasMessageContaining("no RedisConnectionFactory");

    try (var app =
        TestApp.of(Orders.class).withoutRedis().properties("idempotent.store=MEMORY").start()) {
      app.getBean(Orders.class).place("1");

      assertRefused("duplicate_request", () -> app.getBean(Orders.class).place("1"));
      assertThat(log.getAll()).contains("other instances do not see them");
    }
  }

  @Test
  void whenDisabledTheBeansRemainAndLetEverythingThrough() {
    try (var app =
        TestApp.of(Orders.class).withoutRedis().properties("idempotent.enabled=off").start()) {
      Idempotency idempotency = app.getBean(Idempotency.class);
      for (int i = 0; i < 2; i++) {
        assertThat(app.getBean(Orders.class).place("1")).isEqualTo("1");
        assertThat(idempotency.checkAndMark("1", Duration.ofMinutes(1))).isTrue();
        assertThat(idempotency.operation("import").runOnce("1", () -> {})).isTrue();
      }
    }
  }

  @Test
  void theGuardWorksWithBootsAopSwitchedOff() {
    try (var app = TestApp.of(Orders.class).properties("spring.aop.auto=false").start()) {
      app.getBean(Orders.class).place("1");

      assertRefused("duplicate_request", () -> app.getBean(Orders.class).place("1"));
    }
  }

  @Test
  @Tag("server")
  void theApplicationsStoreReplacesOurs() {
    try (var app = TestApp.of(Orders.class, InMemoryIdempotencyStore.class).start()) {
      app.getBean(Orders.class).place("1");

      assertThat(
              app.getBean(IdempotencyStore.class)
                  .find(TestApp.prefix(app) + "place-order:1")
                  .join())
          .isPresent();
      assertThat(RedisServer.shared().cli("KEYS", TestApp.prefix(app) + "*")).isBlank();
    }
  }

  @Test
  @Tag("server")
  void theApplicationsTemplatesHaveNoEffectButItsDatabaseNumberHas() {
    try (var app =
        TestApp.of(Orders.class, OddTemplate.class)
            .withJdbc()
            .properties("spring.data.redis.database=3")
            .start()) {
      app.getBean(TransactionTemplate.class)
          .executeWithoutResult(
              transaction -> {
                app.getBean(StringRedisTemplate.class).opsForValue().set("queued", "in MULTI");
                app.getBean(Orders.class).place("1");

                assertThat(
                        RedisServer.shared()
                            .cli(
                                "EVAL",
                                "redis.call('SELECT', 3) return redis.call('GET', KEYS[1])",
                                "1",
                                TestApp.prefix(app) + "place-order:1"))
                    .startsWith("1:R:");
              });
    }
  }

  @Test
  void aScopeKeepsTenantsApartAndACallWithoutOneFails() {
    try (var app = TestApp.of(Orders.class, Tenants.class).start()) {
      Orders orders = app.getBean(Orders.class);
      for (String tenant : List.of("acme", "acme:place-order")) {
        Tenants.CURRENT.set(tenant);
        orders.place("1");
        assertRefused("duplicate_request", () -> orders.place("1"));
      }
      assertThat(TestApp.store(app).find(TestApp.prefix(app) + "acme:place-order:1").join())
          .isPresent();

      Tenants.CURRENT.remove();
      assertThat(assertRefused("key_missing", () -> orders.place("2")))
          .hasMessageContaining("KeyScope");
    }
  }

  @Test
  void aResolverDecidesWhoCalls() throws Exception {
    try (var app = TestApp.of(Orders.class, Clerks.class, ServletRequests.class).start()) {
      MockHttpServletRequest request = new MockHttpServletRequest();
      request.addHeader("X-Clerk", "clerk-7");
      new RequestContextFilter()
          .doFilter(
              request,
              new MockHttpServletResponse(),
              (in, out) -> app.getBean(Orders.class).refund("1"));

      assertThat(TestApp.store(app).find(TestApp.prefix(app) + "refund:clerk-7:1").join())
          .isPresent();
    }
  }

  @Test
  void anIdeKnowsThePropertiesWithTheirDefaults() throws IOException {
    String metadata =
        new ClassPathResource("META-INF/spring-configuration-metadata.json")
            .getContentAsString(UTF_8);

    assertThat(metadata)
        .contains(
            "\"idempotent.key-prefix\"",
            "\"idempotent.listener.lease\"",
            "\"idempotent.http.rules\"",
            "\"300s\"",
            "How long duplicates are refused");
  }

  static class Orders {
    @Idempotent(name = "place-order", key = "#id")
    String place(String id) {
      return id;
    }

    @Idempotent(name = "refund", key = "caller == null ? #id : {caller, #id}", ttl = 5)
    void refund(String id) {}
  }

  static class OddTemplate {
    @Bean({"redisTemplate", "stringRedisTemplate"})
    StringRedisTemplate template(RedisConnectionFactory factory) {
      StringRedisTemplate template = new StringRedisTemplate(factory);
      template.setKeySerializer(RedisSerializer.java());
      template.setEnableTransactionSupport(true);
      return template;
    }
  }

  static class Tenants {
    static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

    @Bean
    KeyScope tenantScope() {
      return context -> CURRENT.get();
    }
  }

  static class Clerks {

    @Bean
    CallerResolver clerk() {
      return context -> context.header("X-Clerk");
    }
  }
}

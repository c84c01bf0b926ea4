package dev.idempotent.spring.internal.steps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentCall;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.spring.KeyScope;
import dev.idempotent.spring.internal.jdbc.Engine;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.IdempotencyKeyInterceptor;
import dev.idempotent.spring.web.NoRepeatSubmit;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.net.URI;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.client.support.RestTemplateAdapter;
import org.springframework.web.service.annotation.PostExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** Resumable operations beside other advice, other guards, tenants, entities and HTTP clients. */
class AmongOthersTest {
  private static final Provider PROVIDER = new Provider();
  private static final ThreadLocal<String> TENANT = ThreadLocal.withInitial(() -> "first");
  private static ConfigurableApplicationContext app;
  private static Payments payments;

  private final String key = UUID.randomUUID().toString();

  @BeforeAll
  static void start() {
    app =
        Engine.H2
            .newDatabase()
            .app(Payments.class, Checkout.class, Retrying.class, Ticket.Entities.class)
            .withMvc()
            .with("HibernateJpa")
            .properties(PROVIDER.property(), "spring.jpa.hibernate.ddl-auto=create")
            .start();
    payments = app.getBean(Payments.class);
  }

  @AfterAll
  static void stop() {
    app.close();
    PROVIDER.close();
  }

  @Test
  void adviceThatRetriesInsideTheGuardResumes() {
    AtomicBoolean cut = new AtomicBoolean();
    Cuts.watching(
        point -> {
          if (point.equals("before close") && !cut.getAndSet(true)) {
            Cuts.fail();
          }
        },
        () -> payments.retried(key));

    assertThat(cut).isTrue();
    Checkout.assertPaidOnce(app.getBean(JdbcTemplate.class), PROVIDER, key);
  }

  @Test
  void eachTenantHasItsOwnStepsAndKeys() {
    payments.retried(key);
    TENANT.set("second");
    try {
      payments.retried(key);
    } finally {
      TENANT.remove();
    }
    assertThat(PROVIDER.chargesOf(key)).isEqualTo(2);
  }

  @Test
  void aSecondGuardOnTheMethodDoesNotHideTheSteps() {
    assertThat(
            new Http(TestApp.url(app))
                .post("/stacked/" + key, "", "Idempotency-Key", key)
                .statusCode())
        .isEqualTo(200);
    Checkout.assertPaidOnce(app.getBean(JdbcTemplate.class), PROVIDER, key);
  }

  @Test
  void twoEqualRequestsWithDifferentHeadersGetDifferentKeys() {
    assertThat(new Http(TestApp.url(app)).post("/key", "", "Idempotency-Key", key).body())
        .isEqualTo(Keys.derived(TestApp.prefix(app) + "first:key#header::" + key, "charge"));
  }

  @Test
  void aBodyThatIsTooLongToCompareBeforeTheStepsIsRefused() {
    assertThat(
            new Http(TestApp.url(app))
                .post("/stacked/" + key, " ".repeat((1 << 20) + 1), "Idempotency-Key", key)
                .statusCode())
        .isEqualTo(413);
    assertThat(PROVIDER.chargesOf(key)).isZero();
  }

  @Test
  void anEntityIsAResultAndAFailedFlushRecordsNothing() {
    assertThatThrownBy(() -> payments.issue(key, "x".repeat(300)))
        .isInstanceOf(DataAccessException.class);
    assertThat(payments.issue(key, "open").state).isEqualTo("open");
  }

  @Test
  @SuppressWarnings("removal") // Applications still use RestTemplate.
  void anHttpInterfaceSendsTheKeyOfItsRemoteStepOnly() {
    RestTemplate template = new RestTemplate();
    template.getInterceptors().add(new IdempotencyKeyInterceptor("Request-Key"));
    Echo echo =
        HttpServiceProxyFactory.builderFor(RestTemplateAdapter.create(template))
            .build()
            .createClient(Echo.class);
    URI url = URI.create(TestApp.url(app) + "/echo");

    assertThat(payments.echo(key, echo, url))
        .containsExactly(
            Keys.derived(TestApp.prefix(app) + "first:echo:" + key, "inside"), "own", "none");
  }

  interface Echo {
    @PostExchange
    String key(URI url, @RequestHeader(name = "request-key", required = false) String own);
  }

  @RestController
  static class Payments {
    @Autowired Checkout checkout;
    @PersistenceContext EntityManager entities;

    @Idempotent(name = "retried", key = "#payment", resumable = true)
    public Checkout.Receipt retried(String payment) {
      return checkout.run(payment, 5);
    }

    @PostMapping("/stacked/{payment}")
    @IdempotencyKey(name = "stacked", resumable = true)
    @NoRepeatSubmit
    public Checkout.Receipt stacked(@PathVariable String payment) {
      return checkout.run(payment, 5);
    }

    @Idempotent(name = "issue", key = "#id", resumable = true, compare = "#id")
    public Ticket issue(String id, String state) {
      return IdempotentCall.current()
          .step("issue", Ticket.class, () -> entities.merge(new Ticket(id, state)));
    }

    @Idempotent(name = "echo", key = "#key", resumable = true, compare = "#key")
    public List<String> echo(String key, Echo echo, URI url) {
      IdempotentCall call = IdempotentCall.current();
      return List.of(
          call.remoteStep("inside", String.class, remoteKey -> echo.key(url, null)),
          call.remoteStep("own", String.class, remoteKey -> echo.key(url, "own")),
          echo.key(url, null));
    }

    @PostMapping("/key")
    @IdempotencyKey(name = "key")
    @NoRepeatSubmit
    public String keyForTheProvider() {
      return IdempotentCall.current().keyFor("charge");
    }

    @PostMapping("/echo")
    public String sentKey(@RequestHeader(name = "Request-Key", defaultValue = "none") String key) {
      return key;
    }
  }

  @Aspect
  static class Retrying {
    @Bean
    static KeyScope tenant() {
      return context -> TENANT.get();
    }

    @Around("execution(* retried(..))")
    Object twice(ProceedingJoinPoint method) throws Throwable {
      try {
        return method.proceed();
      } catch (Cuts.Cut first) {
        return method.proceed();
      }
    }
  }
}

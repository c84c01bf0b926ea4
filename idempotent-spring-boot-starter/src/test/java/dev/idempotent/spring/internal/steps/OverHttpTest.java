package dev.idempotent.spring.internal.steps;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.IdempotentCall;
import dev.idempotent.spring.internal.jdbc.Engine;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Under the header and under a rule, with JPA and open-in-view, on a pool of five. */
@Tag("server")
class OverHttpTest {
  private static final int CROWD = 200;
  private static final CountDownLatch ALL_CHARGING = new CountDownLatch(CROWD);
  private static final Provider PROVIDER = new Provider();
  private static final Set<String> CUT = ConcurrentHashMap.newKeySet();
  private static ConfigurableApplicationContext app;
  private static Http http;
  private static JdbcTemplate sql;

  @BeforeAll
  static void start() {
    app =
        Engine.POSTGRESQL
            .newDatabase()
            .app(Checkout.class, Handlers.class, Ticket.Entities.class)
            .withMvc()
            .with("HibernateJpa")
            .properties(
                PROVIDER.property(),
                "spring.datasource.hikari.maximum-pool-size=5",
                "spring.jpa.hibernate.ddl-auto=create",
                "spring.jpa.open-in-view=true",
                "server.tomcat.threads.max=250",
                "server.tomcat.accept-count=500",
                "idempotent.caller=header('X-Merchant')",
                "idempotent.http.rules[0].paths=/ruled/**",
                "idempotent.http.rules[0].name=ruled",
                "idempotent.http.rules[0].resumable=true")
            .start();
    http = new Http(TestApp.url(app));
    sql = app.getBean(JdbcTemplate.class);
  }

  @AfterAll
  static void stop() {
    app.close();
    PROVIDER.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"annotated", "ruled", "callable"})
  void aRetryFinishesTheSameRequestOnly(String front) {
    assertThat(post(front, front, "5", "a").statusCode()).isEqualTo(500);

    assertThat(post(front, front, "6", "a").statusCode()).isEqualTo(422);
    HttpResponse<String> paid = post(front, front, "5", "a");
    assertThat(paid.statusCode()).isEqualTo(200);
    sql.queryForList("SELECT key_text FROM idempotent_operation", String.class)
        .forEach(key -> TestApp.store(app).remove(key).join());
    HttpResponse<String> again = post(front, front, "5", "a");

    assertThat(again.body()).isEqualTo(paid.body());
    assertThat(again.headers().firstValue("Idempotent-Replayed")).hasValue("true");
    Checkout.assertPaidOnce(sql, PROVIDER, front);
  }

  @Test
  void twoMerchantsWithOneKeyShareNoCharge() {
    CUT.add("shared");
    post("annotated", "shared", "5", "a");
    post("annotated", "shared", "5", "b");
    assertThat(PROVIDER.chargesOf("shared")).isEqualTo(2);
  }

  @Test
  void noConnectionIsHeldDuringARemoteStep() {
    List<CompletableFuture<HttpResponse<String>>> all =
        IntStream.range(0, CROWD)
            .mapToObj(
                i ->
                    http.postAsync(
                        "/slow/t" + i, "", "Idempotency-Key", "t" + i, "X-Merchant", "a"))
            .toList();

    assertThat(all).allSatisfy(each -> assertThat(each.join().body()).isEqualTo("true"));
    assertThat(sql.queryForList("SELECT state FROM ticket", String.class))
        .hasSize(CROWD)
        .containsOnly("closed");
  }

  private static HttpResponse<String> post(
      String front, String payment, String cents, String merchant) {
    return http.post(
        "/" + front + "/" + payment, cents, "Idempotency-Key", payment, "X-Merchant", merchant);
  }

  @RestController
  static class Handlers {
    @Autowired Checkout checkout;
    @PersistenceContext EntityManager entities;

    @PostMapping("/annotated/{payment}")
    @IdempotencyKey(name = "annotated", resumable = true)
    public Checkout.Receipt annotated(@PathVariable String payment, @RequestBody int cents) {
      return ruled(payment, cents);
    }

    @PostMapping("/callable/{payment}")
    @IdempotencyKey(name = "callable", resumable = true)
    public Callable<Checkout.Receipt> callable(
        @PathVariable String payment, @RequestBody int cents) {
      return () -> ruled(payment, cents);
    }

    @PostMapping("/ruled/{payment}")
    public Checkout.Receipt ruled(@PathVariable String payment, @RequestBody int cents) {
      return Cuts.watching(
          point -> {
            if (point.equals("after the provider") && CUT.add(payment)) {
              Cuts.fail();
            }
          },
          () -> checkout.run(payment, cents));
    }

    @PostMapping("/slow/{id}")
    @IdempotencyKey(name = "slow", resumable = true)
    public boolean slow(@PathVariable String id) throws InterruptedException {
      IdempotentCall call = IdempotentCall.current();
      call.step("open", () -> entities.persist(new Ticket(id, "open")));
      Ticket loadedOutside =
          entities
              .createQuery("from Ticket where id = :id", Ticket.class)
              .setParameter("id", id)
              .getSingleResult();
      boolean together =
          call.remoteStep(
              "charge",
              Boolean.class,
              key -> {
                ALL_CHARGING.countDown();
                return ALL_CHARGING.await(40, TimeUnit.SECONDS);
              });
      call.step("close", () -> loadedOutside.state = "closed");
      return together;
    }
  }
}

package dev.idempotent.spring.internal.codec;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.ResultCodec;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.domain.Page;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

class ReplayTest {

  private static final Queue<String> RUNS = new ConcurrentLinkedQueue<>();
  private static ConfigurableApplicationContext app;
  private static Payments payments;

  private final String no = UUID.randomUUID().toString();
  private final Order order = new Order(no, new BigDecimal("19.90"));

  @BeforeAll
  static void start() {
    app =
        TestApp.of(Payments.class, Checkout.class, Receipts.class, Secured.class)
            .withMvc()
            .properties("idempotent.http.max-stored-response=2KB")
            .start();
    payments = app.getBean(Payments.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @BeforeEach
  void signIn() {
    signIn("ann", "ROLE_CLERK");
  }

  private static void signIn(String user, String role) {
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken(user, "", role));
  }

  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
  }

  @Test
  void aDuplicateGetsAnEqualResultAndDoesNotRun() {
    Receipt first = payments.charge(order);

    assertThat(payments.charge(order)).isEqualTo(first).isNotSameAs(first);
    assertThat(runs()).isOne();
  }

  @Test
  void otherArgumentsUnderTheKeyAreRefused() {
    payments.charge(order);

    assertRefused("key_reused", () -> payments.charge(new Order(no, BigDecimal.ONE)));
  }

  @Test
  void onlyTheCallerWhoProducedAResultGetsIt() {
    payments.charge(order);

    signIn("bob", "ROLE_CLERK");

    assertRefused("duplicate_request", () -> payments.charge(order));
    assertRefused("duplicate_request", () -> payments.charge(new Order(no, BigDecimal.ONE)));
  }

  @Test
  void aCallerWhoHasLostTheRightGetsNoReplay() {
    payments.charge(order);

    signIn("ann", "ROLE_RETIRED");

    assertThatExceptionOfType(AccessDeniedException.class).isThrownBy(() -> payments.charge(order));
  }

  @Test
  void aVoidMethodAndANullResultAreReplayedToo() {
    for (int i = 0; i < 2; i++) {
      payments.remind(no);
      assertThat(payments.statement(no, 0)).isNull();
    }

    assertThat(runs()).isEqualTo(2);
  }

  @Test
  @Tag("server")
  void aResultOverTheLimitReachesTheFirstCallerAndIsNotStored() {
    assertThat(payments.statement(no, 3_000)).hasSize(3_000);

    assertRefused("result_unavailable", () -> payments.statement(no, 3_000));
    String stored = RedisServer.shared().cli("GET", TestApp.prefix(app) + "statement:" + no);
    assertThat(stored).startsWith("1:D").hasSizeLessThan(200);
    assertThat(runs()).isOne();
  }

  @Test
  void aResultThatCannotBeWrittenStillCountsAsDone() {
    assertThat(payments.broken(no)).isNotNull();

    assertRefused("result_unavailable", () -> payments.broken(no));
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aMaskIsReplayedToAClientButNotToTheCallerOfAService(CapturedOutput log) {
    Http http = new Http(TestApp.url(app));
    String json = "{\"no\":\"" + no + "\"}";
    http.post("/contact", json);
    payments.contact(no);

    assertThat(http.post("/contact", json).body()).isEqualTo("{\"phone\":\"139****5678\"}");
    assertRefused("result_unavailable", () -> payments.contact(no));
    assertThat(log.getAll()).contains("Payments.contact(String)", "Contact.phone");
    assertThat(runs()).isEqualTo(2);
  }

  @Test
  void aTypeVariableIsFilledInFromTheBean() {
    List<Receipt> first = app.getBean(Receipts.class).saveAll(no);

    assertThat(app.getBean(Receipts.class).saveAll(no)).isEqualTo(first);
  }

  @Test
  void aHandlersResponseComesAgainWithoutItsCookie() {
    Http http = new Http(TestApp.url(app));
    String json = "{\"no\":\"" + no + "\",\"amount\":19.90}";

    HttpResponse<String> first = http.post("/checkout", json);
    HttpResponse<String> retry = http.post("/checkout", json);

    assertThat(first.headers().firstValue("Set-Cookie")).isPresent();
    assertThat(retry.statusCode()).isEqualTo(201);
    assertThat(retry.headers().firstValue("Location")).hasValue("/orders/" + no);
    assertThat(retry.headers().firstValue("Set-Cookie")).isEmpty();
    assertThat(retry.body()).isEqualTo(first.body());
  }

  @Test
  @Tag("server")
  void theApplicationsCodecReplacesJackson() {
    try (ConfigurableApplicationContext own = TestApp.of(Payments.class, Reversing.class).start()) {
      Payments statements = own.getBean(Payments.class);
      statements.statement(no, 12);

      assertThat(statements.statement(no, 12)).isEqualTo("012345678901");
      assertThat(RedisServer.shared().cli("GET", TestApp.prefix(own) + "statement:" + no))
          .endsWith(":1V109876543210");
    }
  }

  @Test
  void aTypeThatCannotComeBackIsRefusedAtStartUp() {
    assertThatException()
        .isThrownBy(() -> TestApp.of(Paged.class).start())
        .withMessageContainingAll("Paged.search()", "Page", "@IdempotencyKey");
  }

  private int runs() {
    return Collections.frequency(RUNS, no);
  }

  record Order(String no, BigDecimal amount) {}

  record Receipt(UUID id, BigDecimal amount, Instant at) {}

  record Broken(String no) {
    public String getTotal() {
      return no.substring(no.length() + 1);
    }
  }

  @EnableMethodSecurity
  static class Secured {}

  static class Payments {
    @PreAuthorize("hasRole('CLERK')")
    @Idempotent(key = "#order.no", onDuplicate = OnDuplicate.REPLAY)
    public Receipt charge(Order order) {
      RUNS.add(order.no());
      return new Receipt(UUID.randomUUID(), order.amount(), Instant.now());
    }

    @Idempotent(key = "#no", onDuplicate = OnDuplicate.REPLAY)
    public void remind(String no) {
      RUNS.add(no);
    }

    @Idempotent(name = "statement", key = "#no", onDuplicate = OnDuplicate.REPLAY)
    String statement(String no, int length) {
      RUNS.add(no);
      return length == 0 ? null : "0123456789".repeat(length).substring(0, length);
    }

    @Idempotent(key = "#no", onDuplicate = OnDuplicate.REPLAY)
    Broken broken(String no) {
      return new Broken(no);
    }

    @Idempotent(key = "#no", onDuplicate = OnDuplicate.REPLAY)
    Results.Contact contact(String no) {
      RUNS.add(no);
      return new Results.Contact("13912345678");
    }
  }

  abstract static class Repository<T> {
    @Idempotent(key = "#no", onDuplicate = OnDuplicate.REPLAY)
    List<T> saveAll(String no) {
      return List.of(create());
    }

    abstract T create();
  }

  static class Receipts extends Repository<Receipt> {
    @Override
    Receipt create() {
      return new Receipt(UUID.randomUUID(), BigDecimal.TEN, Instant.now());
    }
  }

  @RestController
  static class Checkout {
    @Idempotent(key = "#order.no", onDuplicate = OnDuplicate.REPLAY)
    @PostMapping("/contact")
    Results.Contact contact(@RequestBody Order order) {
      RUNS.add(order.no());
      return new Results.Contact("13912345678");
    }

    @Idempotent(key = "#order.no", onDuplicate = OnDuplicate.REPLAY)
    @PostMapping("/checkout")
    ResponseEntity<Receipt> checkOut(@RequestBody Order order) {
      return ResponseEntity.created(URI.create("/orders/" + order.no()))
          .header("Set-Cookie", "cart=empty")
          .body(new Receipt(UUID.randomUUID(), order.amount(), Instant.now()));
    }
  }

  static class Reversing implements ResultCodec {
    @Override
    public byte[] encode(Object value, Type type) {
      return new StringBuilder((String) value)
          .reverse()
          .toString()
          .getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public Object decode(byte[] stored, Type type) {
      return new StringBuilder(new String(stored, StandardCharsets.UTF_8)).reverse().toString();
    }
  }

  static class Paged {
    @Idempotent(onDuplicate = OnDuplicate.REPLAY)
    Page<Receipt> search() {
      return Page.empty();
    }
  }
}

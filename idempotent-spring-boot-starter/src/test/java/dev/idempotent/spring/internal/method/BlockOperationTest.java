package dev.idempotent.spring.internal.method;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.CallerResolver;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.transaction.support.TransactionTemplate;

/** Replay and a key for each item, without annotations. */
class BlockOperationTest {
  private static final AtomicReference<String> CALLER = new AtomicReference<>();
  private static ConfigurableApplicationContext app;
  private static Idempotency idempotency;

  private final String id = UUID.randomUUID().toString();
  private final List<List<String>> got = new ArrayList<>();
  private final IdempotentOperation imports = idempotency.operation("import-" + id);

  @BeforeAll
  static void start() {
    app =
        TestApp.of(Quotes.class, Setup.class)
            .withJdbc()
            .with("Jackson")
            .properties("idempotent.operations.webhook.shared=true")
            .start();
    idempotency = app.getBean(Idempotency.class);
  }

  @BeforeEach
  void signIn() {
    CALLER.set("ann");
  }

  @AfterEach
  void noClaimIsLeft() {
    assertThat(app.getBean(Guard.class).running()).isZero();
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void aDuplicateGetsTheFirstResultIfItIsTheSameRequestOfTheSameCaller() {
    Order order = new Order(id, 5);
    IdempotentOperation quotes = idempotency.operation("quote");
    Quote quote = quotes.compare(order).replay(order.no(), Quote.class, () -> Quote.of(order));

    assertThat(quotes.compare(new Order(id, 5)).replay(id, Quote.class, () -> null))
        .isEqualTo(quote);
    assertRefused(
        "key_reused", () -> quotes.compare(new Order(id, 6)).replay(id, Quote.class, () -> null));
    CALLER.set("bob");
    assertRefused(
        "duplicate_request", () -> quotes.compare(order).replay(id, Quote.class, () -> null));
  }

  @Test
  void aSharedResultIsForAnyCaller() {
    for (IdempotentOperation shared : List.of(imports.shared(), idempotency.operation("webhook"))) {
      shared.replay(id, int.class, () -> 1);
      CALLER.set(CALLER.get() + "'s friend");

      assertThat(shared.replay(id, int.class, () -> 2)).isOne();
    }
  }

  @Test
  void aGenericResultComesBackAsItsType() {
    Type type = new ParameterizedTypeReference<List<Quote>>() {}.getType();
    List<Quote> first = imports.replay(id, type, () -> List.of(Quote.of(new Order(id, 1))));

    assertThat(imports.<List<Quote>, RuntimeException>replay(id, type, List::of)).isEqualTo(first);
  }

  @Test
  void aBlockAndAMethodOfOneNameReplayEachOther() {
    Quotes method = app.getBean(Quotes.class);
    IdempotentOperation quotes = idempotency.operation("quote");
    Order one = new Order(id + 1, 1);
    Order two = new Order(id + 2, 2);
    Order three = new Order(id + 3, 3);
    Quote byMethod = method.quote(one);
    Quote byBlock = quotes.compare(two).replay(two.no(), Quote.class, () -> Quote.of(two));
    quotes.replay(three.no(), Quote.class, () -> Quote.of(three));

    assertThat(quotes.compare(one).replay(one.no(), Quote.class, () -> null)).isEqualTo(byMethod);
    assertThat(quotes.replay(one.no(), Quote.class, () -> null)).isEqualTo(byMethod);
    assertThat(method.quote(two)).isEqualTo(byBlock);
    assertRefused("key_reused", () -> method.quote(three));
  }

  @Test
  void theActionGetsEachNewItemOnceAndInOrder() {
    List<Order> orders =
        List.of(new Order("c", 1), new Order("a", 2), new Order("c", 3), new Order("b", 4));
    imports.runOnce("a", () -> {});

    List<Order> imported = imports.runEach(orders, Order::no, fresh -> insertAll(fresh));

    assertThat(imported).containsExactly(orders.get(0), orders.get(3));
    assertThat(run(imports, "a", "b", "c")).isEmpty();
    assertThat(run(imports)).isEmpty();
    assertThat(got).containsExactly(List.of("c", "b"));
  }

  @Test
  void anItemThatIsRunningOrUnknownIsReportedAfterTheNewOnesAreDone() {
    assertThatThrownBy(
            () -> fail(imports.keepOn(TimeoutException.class), new TimeoutException(), "unknown"))
        .isInstanceOf(TimeoutException.class);
    Gate gate = new Gate();
    CompletableFuture<Void> first = gate.holding(() -> imports.runOnce("running", gate::pass));

    assertRefused("request_in_progress", () -> run(imports, "unknown", "running", "new"));
    gate.open();
    first.join();
    assertRefused("outcome_unknown", () -> run(imports, "unknown", "running", "new"));
    imports.forget("unknown");
    run(imports, "unknown", "running", "new");

    assertThat(got).containsExactly(List.of("new"), List.of("unknown"));
  }

  @Test
  void inATransactionNothingRunsWhileAnItemIsRunning() {
    Gate gate = new Gate();
    CompletableFuture<Void> first = gate.holding(() -> imports.runOnce("running", gate::pass));

    app.getBean(TransactionTemplate.class)
        .executeWithoutResult(
            status -> {
              assertRefused("request_in_progress", () -> run(imports, "new", "running"));
              assertThat(run(imports, "new", "other")).containsExactly("new", "other");
              status.setRollbackOnly();
            });
    gate.open();
    first.join();

    assertThat(run(imports, "new", "running", "other")).containsExactly("new", "other");
  }

  @Test
  void aDuplicateThatTheActionReportsMarksNothingDone() {
    DuplicateRequestException one = new DuplicateRequestException("One of them");

    assertThatThrownBy(() -> imports.runOnce("file", () -> fail(imports, one, "a", "b")))
        .isSameAs(one);

    assertThat(run(imports, "a", "b", "file")).containsExactly("a", "b", "file");
  }

  @Test
  void badInputIsRefusedBeforeAnythingRuns() {
    assertRefused("key_missing", () -> run(imports, "a", null));
    assertThatThrownBy(() -> run(imports, new String[10_001]))
        .hasMessageContaining("at most 10000");
    assertThatThrownBy(() -> run(imports.duplicateOn(IOException.class), "a"))
        .hasMessageContaining("duplicateOn");
    assertThatThrownBy(() -> imports.compare(1).runOnce("a", () -> {}))
        .hasMessageContaining("replay");
    assertThatThrownBy(() -> imports.replay("a", Runnable.class, () -> null))
        .isInstanceOf(IllegalArgumentException.class);

    assertThat(run(imports, "a")).containsExactly("a");
  }

  @Test
  void durableWithoutADatabaseSaysWhatItNeeds() {
    try (ConfigurableApplicationContext bare =
        TestApp.of().withoutRedis().properties("idempotent.store=memory").start()) {
      assertThatThrownBy(() -> bare.getBean(Idempotency.class).operation("payout").durable())
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("payout needs spring-boot-starter-jdbc");
    }
  }

  private List<String> run(IdempotentOperation operation, String... keys) {
    return operation.runEach(Arrays.asList(keys), key -> key, got::add);
  }

  private static void fail(IdempotentOperation operation, Exception failure, String... keys)
      throws Exception {
    operation.runEach(
        List.of(keys),
        key -> key,
        items -> {
          throw failure;
        });
  }

  private void insertAll(List<Order> orders) {
    got.add(orders.stream().map(Order::no).toList());
  }

  record Order(String no, int amount) {}

  record Quote(String serial, int amount) {
    static Quote of(Order order) {
      return new Quote(UUID.randomUUID().toString(), order.amount());
    }
  }

  static class Quotes {
    @Idempotent(name = "quote", key = "#order.no", onDuplicate = OnDuplicate.REPLAY)
    public Quote quote(Order order) {
      return Quote.of(order);
    }
  }

  static class Setup {
    @Bean
    CallerResolver caller() {
      return context -> CALLER.get();
    }
  }
}

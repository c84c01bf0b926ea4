package dev.idempotent.spring.endings;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.aspectj.lang.annotation.AfterReturning;
import org.aspectj.lang.annotation.Aspect;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * The store has lost the key, so only the durable row catches the duplicate, inside the method's
 * transaction. Advice that has been entered by then must not take that for a success.
 */
@ParameterizedClass
@ValueSource(
    classes = {
      DurableDuplicateTest.TransactionsOutermost.class,
      DurableDuplicateTest.TransactionsInnermost.class
    })
@ExtendWith(NamedCases.class)
class DurableDuplicateTest {

  private static final Queue<String> AUDIT = new ConcurrentLinkedQueue<>();

  private static ConfigurableApplicationContext app;

  @Parameter Class<?> order;

  private final String id = Runs.newId();

  @BeforeParameterizedClassInvocation
  static void start(Class<?> order) {
    app =
        Apps.onTomcat(order, Refunds.class, Setup.class, AroundTheGuard.class, InsideTheGuard.class)
            .withJdbc()
            .start();
    app.getBean(JdbcTemplate.class).execute("CREATE TABLE note (ref VARCHAR(80))");
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    app.close();
  }

  @Test
  void aRefusedDuplicateIsNoSuccessForAnyAdvice() {
    refunds().refuse(id);
    assertThat(audit()).as("advice that saw a success").containsExactly("inside", "around");
    loseKey();

    assertRefused("duplicate_request", () -> refunds().refuse(id));

    assertThat(audit()).as("advice that saw a success").containsExactly("inside", "around");
    assertThat(cached()).as("the cached value").isEqualTo("run 1");
  }

  @Test
  void norIsARepeatedRequest() {
    Submission request = new Submission(app, Front.KEY_ON_MVC, "/refunds", id);
    assertThat(request.answer()).isEqualTo(Fate.ACCEPTED);
    loseKey();

    assertThat(request.fate()).isEqualTo(Fate.DONE);

    assertThat(audit()).as("advice that saw a success").containsExactly("inside", "around");
    assertThat(cached()).as("the cached value").isEqualTo("run 1");
  }

  @Test
  void aReplayIsASuccessOnlyOutsideTheGuard() {
    refunds().replay(id);
    loseKey();

    assertThat(refunds().replay(id)).isEqualTo("run 1");

    assertThat(audit())
        .as("advice that saw a success")
        .containsExactly("inside", "around", "around");
    assertThat(cached()).as("the cached value").isEqualTo("run 1");
  }

  @Test
  void andSoIsASkippedDuplicate() {
    refunds().skip(id);
    loseKey();

    refunds().skip(id);

    assertThat(audit())
        .as("advice that saw a success")
        .containsExactly("inside", "around", "around");
    assertThat(Runs.count(id)).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"refuse", "refuseAndRollBackForAnything", "replay", "skip"})
  void theCallersTransactionCanStillCommit(String name) {
    Method method = ReflectionUtils.findMethod(Refunds.class, name, String.class);
    ReflectionUtils.makeAccessible(method);
    ThrowingCallable call = () -> ReflectionUtils.invokeMethod(method, refunds(), id);
    JdbcTemplate sql = app.getBean(JdbcTemplate.class);
    assertThat(Fate.answerTo(call)).isEqualTo(Fate.ACCEPTED);
    loseKey();

    app.getBean(TransactionTemplate.class)
        .executeWithoutResult(
            transaction -> {
              assertThat(Fate.of(id, call)).isEqualTo(Fate.DONE);
              sql.update("INSERT INTO note VALUES (?)", id);
            });

    assertThat(sql.queryForList("SELECT ref FROM note", String.class)).contains(id);
    assertThat(audit()).as("advice that saw a success").containsOnlyOnce("inside");
  }

  private void loseKey() {
    ((InMemoryIdempotencyStore) app.getBean(IdempotencyStore.class)).clear();
  }

  private List<String> audit() {
    return AUDIT.stream()
        .filter(line -> line.startsWith(id))
        .map(line -> line.substring(id.length()))
        .toList();
  }

  private String cached() {
    return app.getBean(CacheManager.class).getCache("refunds").get(id, String.class);
  }

  private static Refunds refunds() {
    return app.getBean(Refunds.class);
  }

  @RestController
  static class Refunds {

    @PostMapping("/refunds")
    @IdempotencyKey(name = "refund-request", durable = true)
    @Transactional
    @CachePut("refunds")
    public String handle(@RequestParam String id) {
      return "run " + Runs.next(id);
    }

    @Idempotent(name = "refund", key = "#id", durable = true)
    @Transactional
    @CachePut("refunds")
    public String refuse(String id) {
      return "run " + Runs.next(id);
    }

    @Idempotent(name = "refund", key = "#id", durable = true)
    @Transactional(rollbackFor = Throwable.class)
    public int refuseAndRollBackForAnything(String id) {
      return Runs.next(id);
    }

    @Idempotent(name = "refund", key = "#id", durable = true, onDuplicate = OnDuplicate.REPLAY)
    @Transactional(rollbackFor = Throwable.class)
    @CachePut("refunds")
    public String replay(String id) {
      return "run " + Runs.next(id);
    }

    @Idempotent(name = "refund", key = "#id", durable = true, onDuplicate = OnDuplicate.SKIP)
    @Transactional(rollbackFor = Throwable.class)
    public void skip(String id) {
      Runs.next(id);
    }
  }

  @Aspect
  @Order(1)
  static class AroundTheGuard {
    @AfterReturning("within(*..DurableDuplicateTest.Refunds) && args(id)")
    public void audit(String id) {
      AUDIT.add(id + "around");
    }
  }

  @Aspect
  @Order(Ordered.LOWEST_PRECEDENCE - 20)
  static class InsideTheGuard {
    @AfterReturning("within(*..DurableDuplicateTest.Refunds) && args(id)")
    public void audit(String id) {
      AUDIT.add(id + "inside");
    }
  }

  /** Puts the transaction inside the guard, but outside the cache and the inner aspect. */
  @EnableTransactionManagement(order = Ordered.LOWEST_PRECEDENCE - 30)
  static class TransactionsOutermost {}

  @EnableTransactionManagement
  static class TransactionsInnermost {}

  @EnableCaching(order = Ordered.LOWEST_PRECEDENCE - 10)
  static class Setup {
    @Bean
    CacheManager caches() {
      return new ConcurrentMapCacheManager();
    }

    @Bean
    IdempotencyStore store() {
      return new InMemoryIdempotencyStore();
    }
  }
}

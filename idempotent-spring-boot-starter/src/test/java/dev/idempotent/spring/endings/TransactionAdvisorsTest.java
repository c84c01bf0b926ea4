package dev.idempotent.spring.endings;

import static dev.idempotent.OnDuplicate.REPLAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.SubmitToken;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.NameMatchTransactionAttributeSource;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import reactor.core.publisher.Mono;

/** Transactions that advisors declare by name, and other advice between them and the guard. */
@ExtendWith(OutputCaptureExtension.class)
class TransactionAdvisorsTest {

  @AutoClose
  private static final ConfigurableApplicationContext app =
      Apps.onTomcat(
              Orders.class, Forms.class, Advice.class, Ledger.Beans.class, Apps.transactions(false))
          .start();

  private final Ledger ledger = app.getBean(Ledger.class);
  private final Orders orders = app.getBean(Orders.class);
  private final TransactionTemplate caller = new TransactionTemplate(ledger.blocking);
  private final String id = Runs.newId();

  @Test
  void aSourceThatNoAdvisorAppliesGivesNoTransaction() {
    caller.executeWithoutResult(transaction -> orders.sendMail(id));

    assertThat(Fate.of(id, () -> orders.sendMail(id))).isEqualTo(Fate.DONE);
  }

  @Test
  void aReturnAfterRollbackOnlyFreesTheKey() {
    orders.save(id, Ending.ROLLBACK_ONLY);

    assertThat(Fate.of(id, () -> orders.save(id, Ending.ROLLBACK_ONLY))).isEqualTo(Fate.FREE);
  }

  @Test
  void anExceptionAfterTheCommitLeavesItDone() {
    assertDoneAfterFailing(() -> orders.save(id, Ending.AFTER_COMMIT_THROWS));
  }

  @Test
  void soItDoesUnderTwoAdvisors() {
    assertDoneAfterFailing(() -> orders.saveAnnotated(id, Ending.AFTER_COMMIT_THROWS));
  }

  @Test
  void anAdvisorWithoutARuleForTheMethodHidesNothing() {
    assertDoneAfterFailing(() -> orders.annotated(id, Ending.AFTER_COMMIT_THROWS));
  }

  private void assertDoneAfterFailing(ThrowingCallable call) {
    assertThatThrownBy(call).hasMessage("The broker is down");

    assertThat(Fate.of(id, call)).isEqualTo(Fate.DONE);
    assertThat(ledger.rows(id)).isOne();
  }

  @Test
  void aNewTransactionByNameDoesNotFollowTheCallers() {
    caller.executeWithoutResult(
        transaction -> {
          orders.audit(id);
          transaction.setRollbackOnly();
        });

    assertThat(Fate.of(id, () -> orders.audit(id))).isEqualTo(Fate.DONE);
  }

  @ParameterizedTest
  @EnumSource(names = {"KEY_ON_MVC", "SUBMIT_TOKEN"})
  void aCommitThatIsRefusedOutsideTheGuardFreesTheKey(Front front) {
    Submission request = new Submission(app, front, "/" + front, id);

    assertThat(request.send().statusCode()).isEqualTo(500);

    assertThat(request.fate()).isEqualTo(Fate.FREE);
  }

  @Test
  void aRollbackThatAFallbackHidesFreesTheKey() {
    assertThat(orders.withFallback(id)).isEqualTo("later");

    assertThat(Fate.of(id, () -> orders.withFallback(id))).isEqualTo(Fate.FREE);
  }

  @Test
  void soDoesAReactiveOne() {
    assertThat(orders.withReactiveFallback(id).block()).isEqualTo("later");

    assertThat(Fate.of(id, () -> orders.withReactiveFallback(id).block())).isEqualTo(Fate.FREE);
  }

  @Test
  void aCommitThatAFallbackFollowsCompletesIt() {
    assertThat(orders.committingWithFallback(id)).isEqualTo("later");

    assertThat(Fate.of(id, () -> orders.committingWithFallback(id))).isEqualTo(Fate.DONE);
  }

  @Test
  void aFailureThatCommitsAndFreesTheKeyIsReportedOnce(CapturedOutput log) {
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> orders.noRollback(id)).isInstanceOf(IllegalStateException.class);
      assertThatThrownBy(() -> orders.failedFuture(id).get()).hasCauseInstanceOf(IOException.class);
      assertThatThrownBy(() -> orders.kept(Runs.newId())).isInstanceOf(IllegalStateException.class);
      assertThatThrownBy(() -> orders.rolledBack(id)).isInstanceOf(IllegalStateException.class);
    }

    assertThat(log.getAll())
        .containsOnlyOnce("noRollback(String) failed with java.lang.IllegalStateException")
        .containsOnlyOnce("failedFuture(String) failed with java.io.IOException")
        .doesNotContain("kept(String) failed", "rolledBack(String) failed");
  }

  static class Orders {
    @Autowired private Ledger ledger;

    @Idempotent(key = "#id")
    public void sendMail(String id) {
      Runs.next(id);
    }

    @Idempotent(key = "#id")
    public void audit(String id) {
      Runs.next(id);
    }

    @Idempotent(key = "#id")
    public void save(String id, Ending ending) {
      write(ledger, id, ending);
    }

    @Idempotent(key = "#id")
    @Transactional
    public void saveAnnotated(String id, Ending ending) {
      write(ledger, id, ending);
    }

    @Idempotent(key = "#id")
    @Transactional
    public void annotated(String id, Ending ending) {
      write(ledger, id, ending);
    }

    @Idempotent(key = "#id")
    @Transactional
    public String withFallback(String id) {
      return fail(id);
    }

    @Idempotent(key = "#id")
    @Transactional("reactive")
    public Mono<String> withReactiveFallback(String id) {
      return Mono.fromSupplier(() -> fail(id));
    }

    @Idempotent(key = "#id")
    @Transactional(noRollbackFor = IllegalStateException.class)
    public String committingWithFallback(String id) {
      return fail(id);
    }

    @Idempotent(key = "#id")
    @Transactional(noRollbackFor = IllegalStateException.class)
    public String noRollback(String id) {
      return fail(id);
    }

    @Idempotent(key = "#id", keepOn = IllegalStateException.class)
    @Transactional(noRollbackFor = IllegalStateException.class)
    public String kept(String id) {
      return fail(id);
    }

    @Idempotent(key = "#id")
    @Transactional
    public String rolledBack(String id) {
      return fail(id);
    }

    @Idempotent(key = "#id")
    @Transactional
    public CompletableFuture<String> failedFuture(String id) {
      return CompletableFuture.failedFuture(new IOException("No paper"));
    }

    private static String fail(String id) {
      Runs.next(id);
      throw new IllegalStateException("Out of stock");
    }
  }

  @Controller
  static class Forms {
    @Autowired private Ledger ledger;

    @PostMapping("/KEY_ON_MVC")
    @IdempotencyKey
    public String postWithKey(@RequestParam String id) {
      write(ledger, id, Ending.COMMIT_REFUSED);
      return "redirect:/done";
    }

    @PostMapping("/SUBMIT_TOKEN")
    @SubmitToken(onDuplicate = REPLAY)
    public String postWithToken(@RequestParam String id) {
      return postWithKey(id);
    }
  }

  private static void write(Ledger ledger, String id, Ending atFirst) {
    ledger.write(id);
    if (Runs.next(id) == 1) {
      ledger.prepare(atFirst, TransactionAspectSupport::currentTransactionStatus);
    }
  }

  static class Advice {
    @Bean
    static TransactionAttributeSource unusedSource() {
      return source("send*");
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor byName(BeanFactory beans) {
      NameMatchTransactionAttributeSource source = source("save*");
      RuleBasedTransactionAttribute apart = new RuleBasedTransactionAttribute();
      apart.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);
      source.addTransactionalMethod("audit", apart);
      return advisor(
          transactions(source, beans), Ordered.LOWEST_PRECEDENCE, "save*", "audit", "annotated");
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor outsideTheGuard(BeanFactory beans) {
      return advisor(transactions(source("*"), beans), 0, "postWith*");
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor fallback() {
      MethodInterceptor swallow =
          call -> {
            try {
              Object result = call.proceed();
              return result instanceof Mono<?> mono
                  ? mono.cast(String.class).onErrorReturn("later")
                  : result;
            } catch (IllegalStateException failure) {
              return "later";
            }
          };
      return advisor(swallow, Ordered.LOWEST_PRECEDENCE - 4, "*Fallback");
    }

    private static NameMatchTransactionAttributeSource source(String methods) {
      NameMatchTransactionAttributeSource source = new NameMatchTransactionAttributeSource();
      source.addTransactionalMethod(methods, new RuleBasedTransactionAttribute());
      return source;
    }

    private static MethodInterceptor transactions(
        TransactionAttributeSource source, BeanFactory beans) {
      TransactionInterceptor advice = new TransactionInterceptor();
      advice.setTransactionAttributeSource(source);
      advice.setBeanFactory(beans);
      return advice;
    }

    private static Advisor advisor(MethodInterceptor advice, int order, String... methods) {
      NameMatchMethodPointcutAdvisor advisor = new NameMatchMethodPointcutAdvisor(advice);
      advisor.setMappedNames(methods);
      advisor.setOrder(order);
      return advisor;
    }
  }
}

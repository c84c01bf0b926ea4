package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;

/**
 * Adds two pieces of advice to each guarded proxy, just outside and just inside its transaction
 * advice. The inner one writes the durable row and watches the commit. No order could place them
 * so, since the transaction advice's is already the last.
 *
 * <p>When the row shows that the call is a duplicate, the inner advice leaves the method out and
 * returns, which spares a transaction that the caller shares. The outer advice then throws, so that
 * a cache or an audit further out sees no success.
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class TransactionAdvice implements SmartInstantiationAwareBeanPostProcessor, Ordered {
  private final Supplier<GuardAdvisor> guardAdvisor;
  private final Supplier<Durability> durability;

  TransactionAdvice(BeanFactory beans) {
    this.guardAdvisor = SingletonSupplier.of(() -> beans.getBean(GuardAdvisor.class));
    this.durability = SingletonSupplier.of(() -> beans.getBean(Durability.class));
  }

  /** After the proxy has been made. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE - 1;
  }

  /** The proxy of a bean in a cycle is seen here only. */
  @Override
  public Object getEarlyBeanReference(Object bean, String beanName) {
    return postProcessAfterInitialization(bean, beanName);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (!(bean instanceof Advised proxy)) {
      return bean;
    }
    List<Advisor> advisors = List.of(proxy.getAdvisors());
    int[] guard = positions(advisors, GuardAdvisor.class::isInstance);
    if (guard.length == 0 || advisors.stream().anyMatch(Piece.class::isInstance)) {
      return bean;
    }
    int[] transactions = positions(advisors, MethodTransaction::isAppliedBy);
    int first = transactions.length == 0 ? advisors.size() : transactions[0];
    int last =
        transactions.length == 0 ? advisors.size() - 1 : transactions[transactions.length - 1];
    boolean guardIsInside = first < guard[0];
    proxy.addAdvisor(
        Math.max(last, guard[0]) + 1, new Piece(invocation -> inside(invocation, guardIsInside)));
    proxy.addAdvisor(first, new Piece(invocation -> outside(invocation, guardIsInside)));
    return bean;
  }

  private static int[] positions(List<Advisor> advisors, Predicate<Advisor> wanted) {
    return IntStream.range(0, advisors.size()).filter(i -> wanted.test(advisors.get(i))).toArray();
  }

  private static @Nullable Object outside(MethodInvocation invocation, boolean guardIsInside)
      throws Throwable {
    Object result;
    try {
      result = invocation.proceed();
    } catch (Throwable failure) {
      for (RunningCall call : GuardedInvocation.callsOf(invocation)) {
        call.transactions().adviceThrew();
        if (guardIsInside) {
          call.dropped();
        }
      }
      throw failure;
    }
    return guardIsInside ? result : unlessLeftOut(result, GuardedInvocation.callsOf(invocation));
  }

  private @Nullable Object inside(MethodInvocation invocation, boolean guardIsInside)
      throws Throwable {
    List<RunningCall> calls = GuardedInvocation.callsOf(invocation);
    Policy policy =
        policiesOf(invocation.getMethod(), GuardAdvisor.targetClassOf(invocation)).get(0);
    if (policy.kind().isReactive() && policy.transaction().isReactive()) {
      return Publishers.watchTransaction(policy, invocation.proceed());
    }
    Object result;
    try {
      // Retrying advice may bring a call back that has been found to be a duplicate.
      result = isLeftOut(calls) ? null : record(invocation, calls);
    } catch (Throwable failure) {
      calls.stream()
          .filter(call -> call.reply.brokeOff(failure))
          .forEach(call -> call.transactions().methodEnded(false));
      throw failure;
    }
    if (!isLeftOut(calls)) {
      calls.forEach(call -> call.transactions().methodEnded(!policy.kind().endsLater()));
    }
    return guardIsInside ? unlessLeftOut(result, calls) : result;
  }

  private @Nullable Object record(MethodInvocation invocation, List<RunningCall> calls)
      throws Throwable {
    if (calls.isEmpty()) {
      return invocation.proceed();
    }
    Claim claim = calls.get(0).claim;
    List<RunningCall> inner = calls.subList(1, calls.size());
    return claim.call().operation().durable()
        ? durability.get().record(claim, () -> record(invocation, inner), () -> isLeftOut(inner))
        : record(invocation, inner);
  }

  private List<Policy> policiesOf(Method method, Class<?> targetClass) {
    return guardAdvisor.get().policiesOf(method, targetClass);
  }

  private static boolean isLeftOut(List<RunningCall> calls) {
    return calls.stream().anyMatch(call -> call.claim.isDuplicate());
  }

  private static @Nullable Object unlessLeftOut(@Nullable Object result, List<RunningCall> calls) {
    if (isLeftOut(calls)) {
      throw new LeftOut();
    }
    return result;
  }

  /** An error, since retrying advice and fallbacks act on exceptions. It never passes the guard. */
  private static final class LeftOut extends Error {
    private static final long serialVersionUID = 1L;

    LeftOut() {
      super(
          "The call is a duplicate, and the guard will answer it; let this pass",
          null,
          false,
          false);
    }
  }

  /** Applies to the guarded methods that have a transaction. It is asked at their first call. */
  @SuppressWarnings("serial") // Proxies are not serialized.
  private final class Piece extends StaticMethodMatcherPointcutAdvisor {
    Piece(MethodInterceptor advice) {
      super(advice);
    }

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
      return guardAdvisor.get().getPointcut().getMethodMatcher().matches(method, targetClass)
          && policiesOf(method, targetClass).stream()
              .anyMatch(policy -> policy.transaction().isDeclared());
    }
  }
}

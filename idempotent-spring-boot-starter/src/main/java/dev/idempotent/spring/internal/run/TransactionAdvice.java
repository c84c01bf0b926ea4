package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import dev.idempotent.spring.internal.tx.Resumption;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.context.annotation.Role;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;

/**
 * Adds two pieces of advice to each guarded proxy, just outside and just inside each transaction
 * advice that it has. The inner one writes the durable row, or reads a resumable operation's, and
 * watches the commit. No order could place them so, since the transaction advice's is already the
 * last.
 *
 * <p>When the row shows that the call is a duplicate, the inner advice leaves the method out and
 * returns, which spares a transaction that the caller shares. The outer advice then throws, so that
 * a cache or an audit further out sees no success.
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class TransactionAdvice implements SmartInstantiationAwareBeanPostProcessor, Ordered {
  private final Set<AnnotatedMethod> warned = ConcurrentHashMap.newKeySet();
  private final BeanFactory beans;
  private final Supplier<GuardAdvisor> guardAdvisor;
  private final Supplier<Durability> durability;
  private final Supplier<Resumption> resumption;

  TransactionAdvice(BeanFactory beans) {
    this.beans = beans;
    this.guardAdvisor = SingletonSupplier.of(() -> beans.getBean(GuardAdvisor.class));
    this.durability = SingletonSupplier.of(() -> beans.getBean(Durability.class));
    this.resumption = SingletonSupplier.of(() -> beans.getBean(Resumption.class));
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
    Chain chain = new Chain(advisors, guard[0]);
    int end = advisors.size();
    // This pair serves resumable methods, and durable ones to which no transaction advice here
    // applies.
    proxy.addAdvisor(chain.outsidePiece(end));
    proxy.addAdvisor(chain.insidePiece(end));
    for (int at : positions(advisors, MethodTransaction::isAppliedBy)) {
      proxy.addAdvisor(proxy.indexOf(advisors.get(at)), chain.outsidePiece(at));
      proxy.addAdvisor(
          proxy.indexOf(advisors.get(Math.max(at, guard[0]))) + 1, chain.insidePiece(at));
    }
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

  /** Each transaction is watched, and the row is written in the innermost. */
  private @Nullable Object inside(
      MethodInvocation invocation,
      MethodTransaction transaction,
      boolean innermost,
      boolean guardIsInside)
      throws Throwable {
    List<RunningCall> calls = GuardedInvocation.callsOf(invocation);
    List<Policy> policies =
        policiesOf(invocation.getMethod(), GuardAdvisor.targetClassOf(invocation));
    Policy policy = policies.get(0);
    Consumer<Throwable> warning = failure -> warnOfCommit(policies, transaction, failure);
    boolean suspends = policy.method().suspends();
    if ((policy.kind().isReactive() || suspends) && transaction.isReactive()) {
      return Publishers.watchTransaction(policy, invocation, warning);
    }
    calls.forEach(call -> call.transactions().ifFreedAfterCommit(warning));
    Object result;
    try {
      // Retrying advice may bring a call back that has been found to be a duplicate.
      result =
          isLeftOut(calls)
              ? null
              : record(
                  () -> Batch.proceedIn(transaction, innermost ? durability : null, invocation),
                  innermost ? calls : List.of());
    } catch (Throwable failure) {
      for (RunningCall call : calls) {
        if (call.reply.brokeOff(failure)) {
          call.transactions().methodEnded(false);
        } else {
          call.transactions().methodThrew(transaction, failure);
        }
      }
      throw failure;
    }
    if (!isLeftOut(calls)) {
      calls.forEach(
          call -> call.transactions().methodEnded(!policy.kind().endsLater() && !suspends));
    }
    return guardIsInside ? unlessLeftOut(result, calls) : result;
  }

  private void warnOfCommit(
      List<Policy> policies, MethodTransaction transaction, Throwable failure) {
    AnnotatedMethod method = policies.get(0).method();
    boolean saidAtStartUp =
        Stream.of(method.method().getExceptionTypes())
            .anyMatch(type -> type.isInstance(failure) && transaction.commitsOn(type));
    if (!saidAtStartUp
        && !transaction.isReadOnly()
        && policies.stream().anyMatch(policy -> policy.type() != Policy.Type.NO_REPEAT_SUBMIT)
        && warned.add(method)) {
      LogFactory.getLog(TransactionAdvice.class)
          .warn(
              method
                  + " failed with "
                  + failure.getClass().getName()
                  + ", which released its key although its transaction committed, so a retry would write again. Have the transaction roll back on it, or add it to keepOn.");
    }
  }

  private @Nullable Object record(Durability.ThrowingWork method, List<RunningCall> calls)
      throws Throwable {
    if (calls.isEmpty()) {
      return method.run();
    }
    Claim claim = calls.get(0).claim;
    List<RunningCall> inner = calls.subList(1, calls.size());
    if (claim.call().operation().resumable()) {
      calls.get(0).resume(resumption.get().begin(claim));
      return claim.isDuplicate() ? null : record(method, inner);
    }
    return claim.call().operation().durable()
        ? durability.get().record(claim, () -> record(method, inner), () -> isLeftOut(inner))
        : record(method, inner);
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

  /** One proxy's advisors, as they were before our pieces. They decide what has a transaction. */
  private final class Chain {
    private final Map<Method, NavigableMap<Integer, MethodTransaction>> byMethod =
        new ConcurrentHashMap<>();
    private final List<Advisor> advisors;
    private final int guard;

    Chain(List<Advisor> advisors, int guard) {
      this.advisors = advisors;
      this.guard = guard;
    }

    Piece outsidePiece(int at) {
      return new Piece(
          (method, type) ->
              transactionsOf(method, type).containsKey(at)
                  && transactionsOf(method, type).firstKey() == at,
          invocation -> outside(invocation, at < guard));
    }

    Piece insidePiece(int at) {
      return new Piece(
          (method, type) -> transactionsOf(method, type).containsKey(at),
          invocation -> {
            NavigableMap<Integer, MethodTransaction> all =
                transactionsOf(invocation.getMethod(), GuardAdvisor.targetClassOf(invocation));
            return inside(
                invocation,
                Objects.requireNonNull(all.get(at)),
                all.lastKey() == at,
                all.firstKey() < guard);
          });
    }

    /** Returns a guarded method's transactions, by the position of their advisor. */
    private NavigableMap<Integer, MethodTransaction> transactionsOf(Method method, Class<?> type) {
      // A pointcut may be asked about a bridge, where advice gets the method behind it.
      Method key = BridgeMethodResolver.findBridgedMethod(method);
      NavigableMap<Integer, MethodTransaction> known = byMethod.get(key);
      if (known != null) {
        return known;
      }
      NavigableMap<Integer, MethodTransaction> found = new TreeMap<>();
      if (guardAdvisor.get().getPointcut().getMethodMatcher().matches(method, type)
          && !policiesOf(method, type).isEmpty()) {
        for (int at : positions(advisors, MethodTransaction::isAppliedBy)) {
          MethodTransaction.by(advisors.get(at), method, type, beans)
              .ifPresent(transaction -> found.put(at, transaction));
        }
        // A durable row is written or refused, even if its transaction comes from elsewhere.
        for (Policy policy : policiesOf(method, type)) {
          if (found.isEmpty() && policy.operation().isRecorded()) {
            found.put(advisors.size(), policy.transaction());
          }
        }
      }
      byMethod.put(key, found);
      return found;
    }
  }

  /** It is asked at a method's first call whether it applies. */
  @SuppressWarnings("serial") // Proxies are not serialized.
  private static final class Piece extends StaticMethodMatcherPointcutAdvisor {
    private final BiPredicate<Method, Class<?>> applies;

    Piece(BiPredicate<Method, Class<?>> applies, MethodInterceptor advice) {
      super(advice);
      this.applies = applies;
    }

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
      return applies.test(method, targetClass);
    }
  }
}

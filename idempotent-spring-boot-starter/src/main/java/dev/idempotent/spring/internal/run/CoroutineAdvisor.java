package dev.idempotent.spring.internal.run;

import static java.util.Objects.requireNonNull;

import dev.idempotent.spring.internal.policy.CoroutineMethods;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import kotlinx.coroutines.reactor.MonoKt;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Role;
import org.springframework.core.KotlinDetector;
import org.springframework.core.Ordered;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * Starts each of the {@link CoroutineMethods} with its caller in Reactor's context, and with {@link
 * Coroutines#ON_EACH_THREAD} in its own. It runs on the caller's thread, outside all other advice.
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class CoroutineAdvisor implements PointcutAdvisor, MethodInterceptor, Ordered {
  private final Map<Method, Boolean> returnsValueClass = new ConcurrentHashMap<>();
  private final Pointcut pointcut;
  private final Supplier<Calls> calls;

  CoroutineAdvisor(ObjectProvider<Calls> calls, Environment environment) {
    this.pointcut = new CoroutineMethods(environment);
    this.calls = SingletonSupplier.of(calls::getObject);
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    List<RunningCall> around = RunningCall.onThread();
    Context caller =
        Context.of(Origin.class, calls.get().origin().copy())
            .putNonNull(Publishers.ALL_CALLS, around.isEmpty() ? null : around);
    if (!KotlinDetector.isSuspendingFunction(invocation.getMethod())) {
      Object flow = invocation.proceed();
      return flow == null ? null : Coroutines.onEachThread(flow, caller);
    }
    @Nullable Object[] given = invocation.getArguments();
    @SuppressWarnings("unchecked") // A continuation takes whatever its function returns.
    Continuation<Object> resume = (Continuation<Object>) requireNonNull(given[given.length - 1]);
    @Nullable Object[] arguments = Coroutines.startingIn(Coroutines.ON_EACH_THREAD, given);
    Object work = ((ProxyMethodInvocation) invocation).invocableClone(arguments).proceed();
    if (work instanceof Flux<?> stream) {
      return stream.contextWrite(caller);
    }
    Mono<?> result =
        (work instanceof Mono<?> mono ? mono : Mono.justOrEmpty(work)).contextWrite(caller);
    if (!returnsValueClass.computeIfAbsent(
        invocation.getMethod(), CoroutineAdvisor::isValueClass)) {
      return result;
    }
    // Kotlin wants a value class unboxed from a return, and boxed from a resumption. Spring 6
    // returns it boxed if it is there at once, as a replay may be. So the caller is always
    // resumed from here, and the proxy is left to wait for nothing.
    Object now = MonoKt.awaitSingleOrNull(result, resume);
    given[given.length - 1] = new Coroutines.InContext(EmptyCoroutineContext.INSTANCE, resume);
    if (now != IntrinsicsKt.getCOROUTINE_SUSPENDED()) {
      IntrinsicsKt.intercepted(resume).resumeWith(now);
    }
    return Mono.never();
  }

  private static boolean isValueClass(Method method) {
    return KotlinDetector.isInlineClass(ResolvableType.forMethodReturnType(method).toClass());
  }

  @Override
  public Pointcut getPointcut() {
    return pointcut;
  }

  @Override
  public Advice getAdvice() {
    return this;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}

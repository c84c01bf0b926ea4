package dev.idempotent.spring.internal.run;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.MergedAnnotation;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * A method that returns a {@link Mono} or {@link Flux}. Each subscription claims, then calls it.
 */
public final class PublisherStyle extends AsyncStyle {

  private static final List<Class<?>> TYPES = List.of(Mono.class, Flux.class, Publisher.class);

  @Override
  public boolean matches(AnnotatedMethod method) {
    return returnsPublisher(method);
  }

  /** Returns whether the method can return a {@link Mono} or a {@link Flux} of our making. */
  public static boolean returnsPublisher(AnnotatedMethod method) {
    return TYPES.contains(method.returnType().toClass());
  }

  @Override
  protected void check(AnnotatedMethod method, Operation operation) {
    if (operation.onDuplicate() == OnDuplicate.REPLAY
        && method.returnType().toClass() != Mono.class) {
      throw new IllegalArgumentException(
          "REPLAY keeps one result, not a stream; return a Mono<List<T>>");
    }
    refuseFingerprintOfPublisher(method, operation);
  }

  /** What a publisher will emit is not known when the key is made. */
  private static void refuseFingerprintOfPublisher(AnnotatedMethod method, Operation operation) {
    MergedAnnotation<Idempotent> idempotent = method.annotations().get(Idempotent.class);
    boolean fingerprinted =
        operation.onDuplicate() == OnDuplicate.REPLAY
            || method.annotations().isPresent(NoRepeatSubmit.class)
            || (idempotent.isPresent() && idempotent.getString("key").isEmpty());
    for (Class<?> parameter : method.method().getParameterTypes()) {
      if (fingerprinted && Publisher.class.isAssignableFrom(parameter)) {
        throw new IllegalArgumentException(
            "its arguments are compared by content, which a "
                + parameter.getSimpleName()
                + " does not have yet; take the value itself");
      }
    }
  }

  @Override
  protected Object invoke(
      MethodInvocation invocation, CallSource calls, CallContext assembledIn, Guard guard) {
    Function<CallContext, @Nullable Call> call =
        context -> calls.call(invocation.getArguments(), context, "");
    return around(
        invocation,
        (work, view) ->
            new GuardedSubscription(guard, view, work, isMono(invocation))
                .start(assembledIn, call));
  }

  /**
   * Returns a publisher of the method's type. For each subscriber, {@code advice} gets that one's
   * context and the work, which calls the method only when it is subscribed to.
   */
  public static Publisher<Object> around(
      MethodInvocation invocation,
      BiFunction<Flux<Object>, ContextView, Publisher<Object>> advice) {
    Flux<Object> work = Flux.defer(() -> call(invocation));
    Flux<Object> advised = Flux.deferContextual(view -> advice.apply(work, view));
    return isMono(invocation) ? advised.singleOrEmpty() : advised;
  }

  private static Flux<Object> call(MethodInvocation invocation) {
    try {
      return proceedLater(invocation) instanceof Publisher<?> made ? Flux.from(made) : Flux.empty();
    } catch (Throwable failure) {
      return Flux.error(failure);
    }
  }

  /** An interface may declare a wider type than the method that runs. */
  private static boolean isMono(MethodInvocation invocation) {
    Method called = invocation.getMethod();
    Object target = invocation.getThis();
    Method runs =
        called.getReturnType() == Publisher.class && target != null
            ? AopUtils.getMostSpecificMethod(called, target.getClass())
            : called;
    return runs.getReturnType() == Mono.class;
  }
}

package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Operation;
import java.util.List;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** A method whose work is done when it returns. It takes what no other style has taken. */
public final class BlockingStyle implements CallStyle {

  private static final List<String> DEFERRED_RESULTS =
      List.of(
          "java.util.concurrent.Future",
          "java.util.concurrent.CompletionStage",
          "java.util.concurrent.Callable",
          "java.util.concurrent.Flow$Publisher",
          "org.reactivestreams.Publisher",
          "io.reactivex.rxjava3.core.CompletableSource",
          "io.reactivex.rxjava3.core.MaybeSource",
          "io.reactivex.rxjava3.core.ObservableSource",
          "io.reactivex.rxjava3.core.SingleSource",
          "io.smallrye.mutiny.Uni",
          "kotlinx.coroutines.flow.Flow",
          "org.springframework.web.context.request.async.DeferredResult",
          "org.springframework.web.context.request.async.WebAsyncTask",
          "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
          "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

  private BlockingStyle() {}

  /** Returns the first style among the beans that takes the method, else this one. */
  public static CallStyle orOther(AnnotatedMethod method, BeanFactory beans) {
    return Stream.concat(
            beans.getBeanProvider(CallStyle.class).orderedStream(), Stream.of(new BlockingStyle()))
        .filter(style -> style.matches(method))
        .findFirst()
        .orElseThrow();
  }

  /** Returns whether the method's work may go on after it has returned. */
  public static boolean endsLater(AnnotatedMethod method) {
    return method.isSuspending() || endsLater(method.returnType());
  }

  /** Returns whether a value of the type stands for work that may still go on. */
  public static boolean endsLater(ResolvableType type) {
    boolean entity = type.toClass().getName().equals("org.springframework.http.ResponseEntity");
    Class<?> result = (entity ? type.getGeneric() : type).toClass();
    return DEFERRED_RESULTS.stream().anyMatch(name -> isA(result, name));
  }

  @Override
  public boolean matches(AnnotatedMethod method) {
    if (endsLater(method)) {
      throw new IllegalArgumentException(
          "its work goes on after it has returned "
              + method.returnType()
              + ", and the end of that cannot be seen; return a CompletionStage, Mono or Flux, or guard the method that does the work");
    }
    return true;
  }

  private static boolean isA(Class<?> type, String name) {
    ClassLoader loader = BlockingStyle.class.getClassLoader();
    return ClassUtils.isPresent(name, loader)
        && ClassUtils.resolveClassName(name, loader).isAssignableFrom(type);
  }

  @Override
  public MethodInterceptor interceptor(
      AnnotatedMethod method, Operation operation, CallSource calls, GuardKit kit) {
    return invocation -> {
      Call call = calls.call(invocation.getArguments(), kit.contexts().current(), "");
      return call == null
          ? invocation.proceed()
          : kit.guard().run(call, claim -> CallStyle.proceed(invocation, claim)).get();
    };
  }
}

package dev.idempotent.spring.internal.submit;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.key.Expressions;
import dev.idempotent.spring.internal.key.Fingerprint;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.Attributes;
import dev.idempotent.spring.internal.run.GuardAdvisor;
import dev.idempotent.spring.internal.run.GuardKit;
import dev.idempotent.spring.internal.run.GuardedMethod;
import dev.idempotent.spring.internal.run.MethodCalls.KeySource;
import dev.idempotent.spring.web.Debounce;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ReactiveAdapterRegistry;

/** Applies {@link Debounce}. */
public final class DebounceAdvisor extends GuardAdvisor<Debounce> {

  private static final Duration LONGEST_WINDOW = Duration.ofMinutes(1);

  private final BeanFactory beans;

  public DebounceAdvisor(BeanFactory beans) {
    super(Debounce.class, INNERMOST - 1);
    this.beans = beans;
  }

  @Override
  protected GuardedMethod parse(AnnotatedMethod method, Debounce annotation) {
    Methods.refuseListener(method, beans);
    if (mustNotBlock(method)) {
      throw new IllegalArgumentException(
          "each call waits on its own thread, which this method's callers do not expect; use it on a Spring MVC handler, a blocking method or an @Async one");
    }
    Duration window =
        Attributes.duration("window", annotation.window(), beans)
            .filter(value -> value.toMillis() > 0 && value.compareTo(LONGEST_WINDOW) <= 0)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "window must be from 1 ms to 1 minute, such as \"300ms\" (a bare number is seconds), but is \""
                            + annotation.window()
                            + "\""));
    GuardKit kit = beans.getBean(GuardKit.class);
    Operation operation =
        kit.settings()
            .finish(kit.settings().start(Methods.operationName("debounce", method)).ttl(window));
    KeySource keys =
        annotation.key().isEmpty()
            ? byCaller(method, kit)
            : new Expressions(method.declarations(Debounce.class), beans, kit.callers())
                    .key(annotation.key())
                ::key;
    return new GuardedMethod(operation, false, new Debouncer(kit, operation, window, keys));
  }

  private boolean mustNotBlock(AnnotatedMethod method) {
    Class<?> result = method.returnType().toClass();
    if ((method.isHandler() && Methods.onWebFlux(beans)) || method.isSuspending()) {
      return true;
    }
    return CompletionStage.class.isAssignableFrom(result)
        ? !method.isHandler() && !method.isAsync()
        : ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null;
  }

  /** Leaves the query and the arguments out, since they are what changes within a burst. */
  private static KeySource byCaller(AnnotatedMethod method, GuardKit kit) {
    boolean handler = method.isHandler();
    if (!handler && method.method().getParameterCount() > 0) {
      throw new IllegalArgumentException(
          "without a key, calls about different things would replace each other; set key, such as \"#id\" or \"caller\"");
    }
    return (arguments, context) ->
        Fingerprint.of(
            kit.callers().of(context),
            handler ? Objects.toString(context.requestLine(), "").split("\\?", 2)[0] : null);
  }
}

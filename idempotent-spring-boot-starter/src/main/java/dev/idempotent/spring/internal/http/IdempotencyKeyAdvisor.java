package dev.idempotent.spring.internal.http;

import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.key.Expressions;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.Attributes;
import dev.idempotent.spring.internal.run.Durability;
import dev.idempotent.spring.internal.run.GuardAdvisor;
import dev.idempotent.spring.internal.run.GuardKit;
import dev.idempotent.spring.internal.run.GuardedMethod;
import dev.idempotent.spring.internal.run.MethodTransaction;
import dev.idempotent.spring.web.IdempotencyKey;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.beans.factory.BeanFactory;

/** Applies {@link IdempotencyKey}: inside method security, so that it decides on replays too. */
public final class IdempotencyKeyAdvisor extends GuardAdvisor<IdempotencyKey> {

  private static final String PREPOST = "org.springframework.security.access.prepost.";

  private final BeanFactory beans;
  private final CallerScopes scopes = new CallerScopes();

  public IdempotencyKeyAdvisor(BeanFactory beans) {
    super(IdempotencyKey.class, INNERMOST - 4);
    this.beans = beans;
  }

  @Override
  protected GuardedMethod parse(AnnotatedMethod method, IdempotencyKey annotation) {
    refuseMisuse(method, annotation);
    GuardKit kit = beans.getBean(GuardKit.class);
    boolean named = !annotation.name().isEmpty();
    Operation.Builder settings =
        kit.settings()
            .start(named ? annotation.name() : method.defaultName())
            .ttl(kit.settings().properties().http().ttl())
            // A client that sends a key counts on it when it retries.
            .proceedOnStoreFailure(false)
            .onDuplicate(OnDuplicate.REPLAY)
            .keepOn(List.of(annotation.keepOn()))
            .durable(annotation.durable());
    Attributes.ttl(annotation.ttl(), annotation.timeUnit()).ifPresent(settings::ttl);
    Attributes.duration("lease", annotation.lease(), beans).ifPresent(settings::lease);
    Attributes.duration("waitFor", annotation.waitFor(), beans).ifPresent(settings::waitFor);
    Operation operation = kit.settings().finish(settings);

    MethodTransaction transaction = MethodTransaction.of(method, beans);
    if (!annotation.replayErrors()) {
      transaction.warnOfCommittingExceptions(operation);
    }
    Durability.prepareIfDurable(transaction, operation, named, beans);

    Expressions.Condition releaseIf =
        annotation.releaseIf().isEmpty()
            ? (arguments, context, result) -> false
            : new Expressions(method.declarations(IdempotencyKey.class), beans, kit.callers())
                .condition("releaseIf", annotation.releaseIf(), true);
    KeyedHandler handler = new KeyedHandler(method, annotation, operation, releaseIf, scopes, kit);
    WebStack stack =
        beans.getBeanProvider(WebStack.class).getIfAvailable(() -> IdempotencyKeyAdvisor::noStack);
    return new GuardedMethod(operation, named, stack.interceptor(handler));
  }

  /** A web application's context may be started without its server, for a test or a batch job. */
  private static MethodInterceptor noStack(KeyedHandler handler) {
    return invocation -> {
      throw handler.notServing("this is no web application");
    };
  }

  private static void refuseMisuse(AnnotatedMethod method, IdempotencyKey annotation) {
    if (!method.isHandler()) {
      throw new IllegalArgumentException(
          "it handles no HTTP requests; move the annotation to the controller, or use @Idempotent");
    }
    if (method.isAsync() || method.isSuspending()) {
      throw new IllegalArgumentException(
          "an @Async or suspending handler starts away from its request; return the future of a method that does the work");
    }
    if (method.isUnder(PREPOST + "PostAuthorize") || method.isUnder(PREPOST + "PostFilter")) {
      throw new IllegalArgumentException(
          "@PostAuthorize and @PostFilter cannot check a replay, which has no return value; use @PreAuthorize");
    }
    if (annotation.releaseIf().strip().equals("true")) {
      throw new IllegalArgumentException("releaseIf = \"true\" keeps nothing to replay; remove it");
    }
  }
}

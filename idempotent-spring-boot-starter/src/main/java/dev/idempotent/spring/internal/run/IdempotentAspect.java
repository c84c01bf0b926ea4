package dev.idempotent.spring.internal.run;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.internal.key.Expressions;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;

/** Applies {@link Idempotent}. */
public final class IdempotentAspect extends GuardAdvisor<Idempotent> {

  private final BeanFactory beans;

  public IdempotentAspect(BeanFactory beans) {
    super(Idempotent.class, INNERMOST);
    this.beans = beans;
  }

  @Override
  protected GuardedMethod parse(AnnotatedMethod method, Idempotent annotation) {
    GuardKit kit = beans.getBean(GuardKit.class);
    CallStyle style = BlockingStyle.orOther(method, beans);
    boolean named = !annotation.name().isEmpty();

    Operation.Builder settings =
        kit.settings().start(named ? annotation.name() : method.defaultName());
    style.applyDefaults(settings);
    Attributes.ttl(annotation.ttl(), annotation.timeUnit()).ifPresent(settings::ttl);
    Attributes.duration("lease", annotation.lease(), beans).ifPresent(settings::lease);
    Attributes.duration("waitFor", annotation.waitFor(), beans).ifPresent(settings::waitFor);
    settings
        .onDuplicate(annotation.onDuplicate())
        .keepOn(List.of(annotation.keepOn()))
        .duplicateOn(List.of(annotation.duplicateOn()))
        .durable(annotation.durable());
    Operation operation = kit.settings().finish(settings);

    ResolvableType resultType = style.resultType(method);
    refuseContradictions(annotation, style, resultType);
    MethodTransaction transaction = MethodTransaction.of(method, beans);
    transaction.warnOfCommittingExceptions(operation);
    Durability.prepareIfDurable(transaction, operation, named, beans);

    Expressions expressions =
        new Expressions(method.declarations(Idempotent.class), beans, kit.callers());
    MethodCalls calls =
        new MethodCalls(
            kit,
            operation,
            annotation.key().isEmpty()
                ? MethodCalls.byFingerprint(method, kit)
                : expressions.key(annotation.key())::key,
            annotation.condition().isEmpty()
                ? null
                : expressions.condition("condition", annotation.condition(), false),
            annotation.releaseIf().isEmpty()
                ? null
                : expressions.condition("releaseIf", annotation.releaseIf(), true),
            operation.onDuplicate() == OnDuplicate.REPLAY ? codec(resultType) : null,
            transaction.callerTransaction(),
            annotation.message());
    return new GuardedMethod(operation, named, style.interceptor(method, operation, calls, kit));
  }

  private static void refuseContradictions(
      Idempotent annotation, CallStyle style, ResolvableType resultType) {
    Class<?> result = resultType.toClass();
    if (annotation.onDuplicate() == OnDuplicate.SKIP
        && result != void.class
        && result != Void.class) {
      throw new IllegalArgumentException(
          "SKIP has no " + resultType + " to return; make the method void, or use REPLAY");
    }
    if (annotation.key().isEmpty() && style.needsKey()) {
      throw new IllegalArgumentException(
          "a listener needs a key, such as the message's id or a business field");
    }
    if (annotation.releaseIf().strip().equals("true")
        && (annotation.durable() || annotation.onDuplicate() == OnDuplicate.REPLAY)) {
      throw new IllegalArgumentException(
          "releaseIf = \"true\" keeps nothing for durable or REPLAY to use; remove one of them");
    }
  }

  private Replay.Codec codec(ResolvableType resultType) {
    ReplayCodecs codecs = beans.getBeanProvider(ReplayCodecs.class).getIfAvailable();
    if (codecs == null) {
      throw new IllegalArgumentException(
          "REPLAY needs Jackson 2 or 3 on the class path, or a ResultCodec bean");
    }
    return codecs.of(resultType);
  }
}

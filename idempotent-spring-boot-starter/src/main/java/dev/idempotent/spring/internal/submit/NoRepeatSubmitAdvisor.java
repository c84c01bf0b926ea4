package dev.idempotent.spring.internal.submit;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.Attributes;
import dev.idempotent.spring.internal.run.BlockingStyle;
import dev.idempotent.spring.internal.run.CallStyle;
import dev.idempotent.spring.internal.run.GuardAdvisor;
import dev.idempotent.spring.internal.run.GuardKit;
import dev.idempotent.spring.internal.run.GuardedMethod;
import dev.idempotent.spring.internal.run.MethodCalls;
import dev.idempotent.spring.internal.run.MethodTransaction;
import dev.idempotent.spring.web.NoRepeatSubmit;
import org.springframework.beans.factory.BeanFactory;

/** Applies {@link NoRepeatSubmit}: the default key, for a short time. */
public final class NoRepeatSubmitAdvisor extends GuardAdvisor<NoRepeatSubmit> {

  private final BeanFactory beans;

  public NoRepeatSubmitAdvisor(BeanFactory beans) {
    super(NoRepeatSubmit.class, INNERMOST - 2);
    this.beans = beans;
  }

  @Override
  protected GuardedMethod parse(AnnotatedMethod method, NoRepeatSubmit annotation) {
    Methods.refuseListener(method, beans);
    GuardKit kit = beans.getBean(GuardKit.class);
    CallStyle style = BlockingStyle.orOther(method, beans);

    Operation.Builder settings =
        kit.settings().start(Methods.operationName("no-repeat-submit", method));
    style.applyDefaults(settings);
    Attributes.ttl(annotation.ttl(), annotation.timeUnit()).ifPresent(settings::ttl);
    Operation operation = kit.settings().finish(settings);

    MethodCalls calls =
        new MethodCalls(
            kit,
            operation,
            MethodCalls.byFingerprint(method, kit),
            null,
            null,
            null,
            MethodTransaction.of(method, beans).callerTransaction(),
            annotation.message());
    return new GuardedMethod(operation, false, style.interceptor(method, operation, calls, kit));
  }
}

package dev.idempotent.spring.internal.submit;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.BlockingStyle;
import dev.idempotent.spring.internal.run.CallStyle;
import dev.idempotent.spring.internal.run.GuardAdvisor;
import dev.idempotent.spring.internal.run.GuardKit;
import dev.idempotent.spring.internal.run.GuardedMethod;
import dev.idempotent.spring.internal.run.MethodCalls;
import dev.idempotent.spring.internal.run.MethodTransaction;
import dev.idempotent.spring.web.SubmitToken;
import org.springframework.beans.factory.BeanFactory;

/** Applies {@link SubmitToken}: the usual life cycle, with the token's id as the key. */
public final class SubmitTokenAdvisor extends GuardAdvisor<SubmitToken> {

  static final int ORDER = INNERMOST - 3;

  private final BeanFactory beans;

  public SubmitTokenAdvisor(BeanFactory beans) {
    super(SubmitToken.class, ORDER);
    this.beans = beans;
  }

  @Override
  protected GuardedMethod parse(AnnotatedMethod method, SubmitToken annotation) {
    GuardKit kit = beans.getBean(GuardKit.class);
    if (Methods.onWebFlux(beans)) {
      throw new IllegalArgumentException(
          "tokens need Spring MVC; on WebFlux use @IdempotencyKey or @NoRepeatSubmit");
    } else if (!method.isHandler() || method.isAsync()) {
      throw new IllegalArgumentException(
          "the token comes with the request; put it on a handler method that is not @Async");
    } else if (kit.settings().properties().operations().containsKey(SignedTokens.NAMESPACE)) {
      throw new IllegalArgumentException(
          "idempotent.operations.submit-token could let a token be used twice; remove it, and set idempotent.token.ttl");
    }
    SignedTokens tokens = beans.getBean(SignedTokens.class);
    CallStyle style = BlockingStyle.orOther(method, beans);
    Operation.Builder settings = Operation.builder(SignedTokens.NAMESPACE, tokens.spentFor());
    style.applyDefaults(settings);
    Operation operation = settings.build();
    MethodTransaction transaction = MethodTransaction.of(method, beans);
    transaction.warnOfCommittingExceptions(operation);

    MethodCalls calls =
        new MethodCalls(
            kit,
            operation,
            (arguments, context) ->
                (String) requireNonNull(context.attribute(TokenInterceptor.TOKEN_ID)),
            null,
            null,
            null,
            transaction.callerTransaction(),
            "");
    return new GuardedMethod(
        operation,
        true,
        new TokenInterceptor(
            tokens, kit.contexts(), style.interceptor(method, operation, calls, kit)));
  }
}

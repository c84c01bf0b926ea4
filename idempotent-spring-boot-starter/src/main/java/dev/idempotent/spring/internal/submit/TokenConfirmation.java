package dev.idempotent.spring.internal.submit;

import static java.util.Objects.requireNonNull;

import dev.idempotent.spring.web.SubmitToken;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;

/** Advice just inside {@link SubmitTokenAdvisor}, for the check that must follow the claim. */
public final class TokenConfirmation implements MethodInterceptor {

  static final String CHECK = TokenConfirmation.class.getName();

  private TokenConfirmation() {}

  /** Returns the advice in its place. */
  public static Advisor advisor() {
    DefaultPointcutAdvisor advisor =
        new DefaultPointcutAdvisor(
            new AnnotationMatchingPointcut(null, SubmitToken.class, true), new TokenConfirmation());
    advisor.setOrder(SubmitTokenAdvisor.ORDER + 1);
    return advisor;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    ((Runnable) requireNonNull(((ProxyMethodInvocation) invocation).getUserAttribute(CHECK))).run();
    return invocation.proceed();
  }
}

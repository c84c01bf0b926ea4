package dev.idempotent.spring.test;

import dev.idempotent.spring.internal.submit.TestToken;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.context.ApplicationListener;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.event.BeforeTestMethodEvent;
import org.springframework.web.servlet.HandlerInterceptor;

/**
 * Applies {@link AutoConfigureIdempotency#submitTokens}. It is read before each test, since classes
 * that differ only in that share a context.
 */
final class TokensForAllRequests
    implements ApplicationListener<BeforeTestMethodEvent>, HandlerInterceptor {

  private volatile boolean wanted;

  @Override
  public void onApplicationEvent(BeforeTestMethodEvent event) {
    AutoConfigureIdempotency settings =
        TestContextAnnotationUtils.findMergedAnnotation(
            event.getTestContext().getTestClass(), AutoConfigureIdempotency.class);
    wanted = settings != null && settings.submitTokens();
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (wanted && request.getAttribute(TestToken.ATTRIBUTE) == null) {
      request.setAttribute(TestToken.ATTRIBUTE, new TestToken());
    }
    return true;
  }
}

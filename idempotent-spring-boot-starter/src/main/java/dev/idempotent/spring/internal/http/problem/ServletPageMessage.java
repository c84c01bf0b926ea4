package dev.idempotent.spring.internal.http.problem;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;

/**
 * Shows our message on Spring MVC's error page, whichever controller makes that. Boot hides the
 * messages of all exceptions, but ours are written for the user.
 */
public final class ServletPageMessage implements HandlerInterceptor {

  @Override
  public void postHandle(
      HttpServletRequest request,
      HttpServletResponse response,
      Object handler,
      @Nullable ModelAndView page) {
    Object message = request.getAttribute(Problem.PAGE_MESSAGE);
    if (message != null && page != null && request.getDispatcherType() == DispatcherType.ERROR) {
      Problem.addMessage(page.getModel(), message);
    }
  }
}

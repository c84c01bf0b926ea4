package dev.idempotent.sample;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.context.MessageSource;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.MissingServletRequestParameterException;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Gives a browser a page where {@link ShopErrors} would give JSON. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
class ErrorPages implements HandlerExceptionResolver {
  private final MessageSource messages;

  ErrorPages(MessageSource messages) {
    this.messages = messages;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception failure) {
    String accepted = request.getHeader(HttpHeaders.ACCEPT);
    if (accepted == null || !accepted.contains(MediaType.TEXT_HTML_VALUE)) {
      return null;
    }
    if (failure instanceof BusinessException e) {
      return page(e.getStatusCode(), e.getDetailMessageCode(), e.getDetailMessageArguments());
    }
    if (failure instanceof MethodArgumentTypeMismatchException e) {
      return page(HttpStatus.BAD_REQUEST, "error.bad_parameter", e.getName());
    }
    if (failure instanceof MissingServletRequestParameterException e) {
      return page(HttpStatus.BAD_REQUEST, "error.bad_parameter", e.getParameterName());
    }
    if (failure instanceof ErrorResponse e) {
      boolean notFound = e.getStatusCode().isSameCodeAs(HttpStatus.NOT_FOUND);
      return page(e.getStatusCode(), notFound ? "error.no_such_page" : "error.other");
    }
    return null;
  }

  private ModelAndView page(HttpStatusCode status, String code, Object @Nullable ... arguments) {
    String reason = messages.getMessage(code, arguments, LocaleContextHolder.getLocale());
    return new ModelAndView("error", Map.of("reason", reason), status);
  }
}

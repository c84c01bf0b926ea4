package dev.idempotent.spring.internal.run;

import org.springframework.util.ClassUtils;

/** Which optional libraries the application has. The JVM loads a class only when code meets it. */
final class Libraries {

  static final boolean WEB = has("org.springframework.http.ResponseEntity");
  static final boolean SERVLET = WEB && has("jakarta.servlet.http.HttpServletRequest");
  static final boolean MVC = has("org.springframework.web.servlet.ModelAndView");
  static final boolean WEBFLUX = has("org.springframework.web.reactive.result.view.Rendering");
  static final boolean SECURITY = has("org.springframework.security.core.Authentication");

  private Libraries() {}

  static boolean has(String type) {
    return ClassUtils.isPresent(type, Libraries.class.getClassLoader());
  }
}

package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.http.problem.ProblemResolver;
import dev.idempotent.spring.internal.http.problem.ServletPageMessage;
import dev.idempotent.spring.internal.run.ServletRequests;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** The caller and the error responses on Spring MVC. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(HandlerExceptionResolver.class)
@Import({ServletRequests.class, ProblemResolver.class})
public final class IdempotentServletAutoConfiguration {
  IdempotentServletAutoConfiguration() {}

  @Bean
  MappedInterceptor idempotentErrorPageMessage() {
    return new MappedInterceptor(null, new ServletPageMessage());
  }
}

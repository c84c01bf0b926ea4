package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.http.problem.ProblemResolver;
import dev.idempotent.spring.internal.http.problem.ServletCallContext;
import dev.idempotent.spring.internal.run.CallContexts;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** The caller and the error responses on Spring MVC. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(HandlerExceptionResolver.class)
public final class IdempotentServletAutoConfiguration {

  IdempotentServletAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  CallContexts idempotentServletCallContexts() {
    return ServletCallContext::current;
  }

  @Bean
  @ConditionalOnMissingBean
  ProblemResolver idempotentProblemResolver(ApplicationContext context) {
    return new ProblemResolver(context);
  }
}

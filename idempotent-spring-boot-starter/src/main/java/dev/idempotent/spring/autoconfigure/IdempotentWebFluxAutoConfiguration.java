package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.http.WebFluxBeans;
import dev.idempotent.spring.internal.http.problem.ProblemAdvice;
import dev.idempotent.spring.internal.http.problem.ReactivePageMessage;
import dev.idempotent.spring.internal.policy.WebFluxChecks;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.web.reactive.DispatcherHandler;

/** The caller, the error responses and the Idempotency-Key header on WebFlux. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnClass(DispatcherHandler.class)
@Import({WebFluxChecks.class, WebFluxBeans.class, ReactivePageMessage.class})
public final class IdempotentWebFluxAutoConfiguration {
  IdempotentWebFluxAutoConfiguration() {}

  @Bean
  ProblemAdvice idempotentProblemAdvice(ApplicationContext context) {
    return new ProblemAdvice(context);
  }

  @Bean
  static BeanFactoryPostProcessor idempotentProblemAdviceFirst() {
    return ProblemAdvice::goFirst;
  }
}

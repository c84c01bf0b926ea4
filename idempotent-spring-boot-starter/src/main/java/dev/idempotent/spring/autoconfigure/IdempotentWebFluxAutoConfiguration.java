package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.http.KeyedWebFilter;
import dev.idempotent.spring.internal.http.WebFluxStack;
import dev.idempotent.spring.internal.http.WebStack;
import dev.idempotent.spring.internal.http.problem.ProblemAdvice;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.run.BlockingHandlers;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.reactive.DispatcherHandler;
import org.springframework.web.server.WebExceptionHandler;

/** The caller, the error responses and the Idempotency-Key header on WebFlux. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnClass(DispatcherHandler.class)
public final class IdempotentWebFluxAutoConfiguration {

  IdempotentWebFluxAutoConfiguration() {}

  /**
   * With no order it is among the last filters, and so sees what the others did to the exchange.
   */
  @Bean
  @ConditionalOnMissingBean
  ServerWebExchangeContextFilter idempotentExchangeContextFilter() {
    return new ServerWebExchangeContextFilter();
  }

  @Bean
  @ConditionalOnMissingBean
  ProblemAdvice idempotentProblemAdvice(ApplicationContext context) {
    return new ProblemAdvice(context);
  }

  @Bean
  static BeanFactoryPostProcessor idempotentProblemAdviceFirst() {
    return ProblemAdvice::goFirst;
  }

  @Bean
  @Order(10)
  @ConditionalOnMissingBean
  BlockingHandlers idempotentBlockingHandlers() {
    return new BlockingHandlers();
  }

  @Bean
  @ConditionalOnIdempotentEnabled
  @ConditionalOnMissingBean(WebStack.class)
  WebFluxStack idempotencyKeyWebFluxStack() {
    return new WebFluxStack();
  }

  @Bean
  @ConditionalOnIdempotentEnabled
  @ConditionalOnMissingBean
  KeyedWebFilter idempotencyKeyWebFilter(
      IdempotentProperties properties, ObjectProvider<WebExceptionHandler> errorPages) {
    return new KeyedWebFilter(properties.http(), errorPages);
  }
}

package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policies;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.server.WebExceptionHandler;

/** The filters on WebFlux, and the Idempotency-Key header there. */
@Import({KeyedCalls.class, CoveredRequests.class, WebFluxStack.class})
public final class WebFluxBeans {

  @Bean
  @ConditionalOnIdempotentEnabled
  SentRequestWebFilter idempotentSentRequestWebFilter(ObjectProvider<Policies> policies) {
    return new SentRequestWebFilter(policies);
  }

  /** With no order it is among the last filters, and sees what the others did to the exchange. */
  @Bean
  @ConditionalOnMissingBean
  ServerWebExchangeContextFilter idempotentExchangeContextFilter() {
    return new ServerWebExchangeContextFilter();
  }

  /** After the filter above, so that the exchange in the context is this one's. */
  @Bean
  @ConditionalOnIdempotentEnabled
  KeyedWebFilter idempotencyKeyWebFilter(
      IdempotentProperties properties,
      CoveredRequests covered,
      ObjectProvider<WebExceptionHandler> errorPages) {
    return new KeyedWebFilter(properties.http(), covered, errorPages);
  }
}

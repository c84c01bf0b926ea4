package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Front;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** The Idempotency-Key header, and its part on Spring MVC. */
@Import(HeaderBeans.Mvc.class)
public final class HeaderBeans {

  @Bean
  Front idempotencyKeyFront(ObjectProvider<WebStack> stack) {
    // A web application's context may be started without its server, for a test or a batch job.
    WebStack none =
        invocation -> {
          throw KeyedCalls.notServing(invocation.policy(), "this is no web application");
        };
    return new Front(Policy.Type.IDEMPOTENCY_KEY, stack.getIfAvailable(() -> none));
  }

  /** How a web stack records and replays responses. An application has one such bean. */
  interface WebStack extends Front.Step {}

  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(HandlerExceptionResolver.class)
  @Import({
    KeyedCalls.class,
    CoveredRequests.class,
    MvcStack.class,
    RequestEnds.class,
    ServletSentRequests.class
  })
  static final class Mvc {

    @Bean
    IdempotencyKeyFilter idempotencyKeyFilter(
        IdempotentProperties properties, CoveredRequests covered) {
      return new IdempotencyKeyFilter(properties.http(), covered);
    }
  }
}

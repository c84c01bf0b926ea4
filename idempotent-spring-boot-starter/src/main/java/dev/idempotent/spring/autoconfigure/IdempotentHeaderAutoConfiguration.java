package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.http.IdempotencyKeyAdvisor;
import dev.idempotent.spring.internal.http.IdempotencyKeyFilter;
import dev.idempotent.spring.internal.http.MvcStack;
import dev.idempotent.spring.internal.http.RequestEnds;
import dev.idempotent.spring.internal.http.WebStack;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** The Idempotency-Key header, and its part on Spring MVC. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
public final class IdempotentHeaderAutoConfiguration {

  IdempotentHeaderAutoConfiguration() {}

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  @ConditionalOnMissingBean
  static IdempotencyKeyAdvisor idempotencyKeyAdvisor(BeanFactory beans) {
    return new IdempotencyKeyAdvisor(beans);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(HandlerExceptionResolver.class)
  static class Mvc {

    @Bean
    @ConditionalOnMissingBean(WebStack.class)
    MvcStack idempotencyKeyMvcStack() {
      return new MvcStack();
    }

    @Bean
    @ConditionalOnMissingBean
    IdempotencyKeyFilter idempotencyKeyFilter(IdempotentProperties properties) {
      return new IdempotencyKeyFilter(properties.http());
    }

    @Bean
    @ConditionalOnMissingBean
    RequestEnds idempotencyKeyRequestEnds(IdempotentProperties properties) {
      return new RequestEnds(properties.http().header());
    }
  }
}

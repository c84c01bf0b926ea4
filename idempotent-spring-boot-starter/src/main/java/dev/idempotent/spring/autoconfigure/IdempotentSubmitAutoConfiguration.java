package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.run.GuardKit;
import dev.idempotent.spring.internal.submit.DebounceAdvisor;
import dev.idempotent.spring.internal.submit.NoRepeatSubmitAdvisor;
import dev.idempotent.spring.internal.submit.SignedTokens;
import dev.idempotent.spring.internal.submit.SubmitTokenAdvisor;
import dev.idempotent.spring.internal.submit.TokenConfirmation;
import dev.idempotent.spring.internal.submit.TokenEndpoint;
import dev.idempotent.spring.web.SubmitTokens;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerResponse;

/** Repeat submits, one-time tokens and debouncing. */
@AutoConfiguration
public final class IdempotentSubmitAutoConfiguration {

  IdempotentSubmitAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  SignedTokens idempotentSignedTokens(GuardKit kit) {
    return new SignedTokens(kit);
  }

  /** Templates call this bean by its name. */
  @Bean
  @ConditionalOnMissingBean
  SubmitTokens submitTokens(SignedTokens tokens) {
    return tokens::issue;
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnIdempotentEnabled
  static final class Advisors {

    Advisors() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean
    static SubmitTokenAdvisor idempotentSubmitTokenAdvisor(BeanFactory beans) {
      return new SubmitTokenAdvisor(beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor idempotentTokenConfirmation() {
      return TokenConfirmation.advisor();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean
    static NoRepeatSubmitAdvisor idempotentNoRepeatSubmitAdvisor(BeanFactory beans) {
      return new NoRepeatSubmitAdvisor(beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean
    static DebounceAdvisor idempotentDebounceAdvisor(BeanFactory beans) {
      return new DebounceAdvisor(beans);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(RouterFunction.class)
  @ConditionalOnBooleanProperty("idempotent.token.endpoint-enabled")
  static final class Endpoint {

    @Bean
    @ConditionalOnMissingBean(name = "idempotentTokenEndpoint")
    RouterFunction<ServerResponse> idempotentTokenEndpoint(SubmitTokens tokens) {
      return TokenEndpoint.of(tokens);
    }
  }
}

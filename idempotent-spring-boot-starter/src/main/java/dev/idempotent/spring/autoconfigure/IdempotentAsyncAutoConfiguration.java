package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.run.AsyncCallerPostProcessor;
import dev.idempotent.spring.internal.run.AsyncVoidStyle;
import dev.idempotent.spring.internal.run.CallableStyle;
import dev.idempotent.spring.internal.run.DeferredResultStyle;
import dev.idempotent.spring.internal.run.FutureStyle;
import dev.idempotent.spring.internal.run.GuardKit;
import dev.idempotent.spring.internal.run.PublisherStyle;
import dev.idempotent.spring.internal.run.WebAsyncTaskStyle;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Role;
import org.springframework.core.annotation.Order;
import org.springframework.web.context.request.async.DeferredResult;
import reactor.core.publisher.Mono;

/** Methods whose work outlasts their return. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
public final class IdempotentAsyncAutoConfiguration {

  /** After listeners, and after what WebFlux refuses. */
  private static final int ORDER = 20;

  IdempotentAsyncAutoConfiguration() {}

  @Bean
  @Order(ORDER)
  @ConditionalOnMissingBean
  FutureStyle idempotentFutureStyle() {
    return new FutureStyle();
  }

  @Bean
  @Order(ORDER)
  @ConditionalOnMissingBean
  CallableStyle idempotentCallableStyle() {
    return new CallableStyle();
  }

  @Bean
  @Order(ORDER)
  @ConditionalOnMissingBean
  AsyncVoidStyle idempotentAsyncVoidStyle() {
    return new AsyncVoidStyle();
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  @ConditionalOnMissingBean
  static AsyncCallerPostProcessor idempotentAsyncCallerPostProcessor(ObjectProvider<GuardKit> kit) {
    return new AsyncCallerPostProcessor(kit);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnIdempotentEnabled
  @ConditionalOnClass(DeferredResult.class)
  @ImportRuntimeHints(WebAsyncTaskStyle.Hints.class)
  static final class Web {

    @Bean
    @Order(ORDER)
    @ConditionalOnMissingBean
    DeferredResultStyle idempotentDeferredResultStyle() {
      return new DeferredResultStyle();
    }

    @Bean
    @Order(ORDER)
    @ConditionalOnMissingBean
    WebAsyncTaskStyle idempotentWebAsyncTaskStyle() {
      return new WebAsyncTaskStyle();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnIdempotentEnabled
  @ConditionalOnClass(Mono.class)
  static final class Reactor {

    @Bean
    @Order(ORDER)
    @ConditionalOnMissingBean
    PublisherStyle idempotentPublisherStyle() {
      return new PublisherStyle();
    }
  }
}

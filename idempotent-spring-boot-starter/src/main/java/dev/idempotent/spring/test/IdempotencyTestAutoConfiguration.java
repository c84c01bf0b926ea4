package dev.idempotent.spring.test;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.Resumption;
import dev.idempotent.store.InMemoryIdempotencyStore;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.test.context.event.BeforeTestMethodEvent;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** The beans behind {@link AutoConfigureIdempotency}. */
@AutoConfiguration(
    beforeName = "dev.idempotent.spring.autoconfigure.IdempotentMemoryAutoConfiguration",
    afterName = "dev.idempotent.spring.autoconfigure.IdempotentJdbcAutoConfiguration")
@Import(IdempotencyTestAutoConfiguration.Mvc.class)
final class IdempotencyTestAutoConfiguration {

  @Bean
  IdempotencyClock idempotencyClock(ObjectProvider<Guard> guard) {
    return new IdempotencyClock(guard::getObject);
  }

  /** Primary, so that it also stands in for a store of the application's own. */
  @Bean
  @Primary
  InMemoryIdempotencyStore idempotentTestStore(IdempotencyClock clock) {
    return new InMemoryIdempotencyStore(clock::now, Long.MAX_VALUE);
  }

  @Bean
  ApplicationListener<BeforeTestMethodEvent> idempotentTestReset(
      IdempotencyClock clock, InMemoryIdempotencyStore store) {
    return event -> {
      clock.awaitCompletions();
      store.clear();
    };
  }

  /** A slice without a database still starts, and guards durable methods by the store alone. */
  @Bean
  @ConditionalOnMissingBean
  Durability idempotentTestDurability() {
    return new Durability() {};
  }

  @Bean
  @ConditionalOnMissingBean
  Resumption idempotentTestResumption() {
    return claim -> new UnrecordedSteps(claim.call().key());
  }

  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(MappedInterceptor.class)
  @Import(TokensForAllRequests.class)
  static final class Mvc {

    @Bean
    MappedInterceptor idempotentTestTokens(TokensForAllRequests tokens) {
      return new MappedInterceptor(null, tokens);
    }
  }
}

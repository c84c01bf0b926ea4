package dev.idempotent.spring.autoconfigure;

import dev.idempotent.Idempotency;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.spring.CallerResolver;
import dev.idempotent.spring.KeyScope;
import dev.idempotent.spring.ResultClassifier;
import dev.idempotent.spring.internal.key.Callers;
import dev.idempotent.spring.internal.key.StoreKeys;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.run.CallContexts;
import dev.idempotent.spring.internal.run.Failures;
import dev.idempotent.spring.internal.run.GuardKit;
import dev.idempotent.spring.internal.run.GuardLog;
import dev.idempotent.spring.internal.run.GuardedIdempotency;
import dev.idempotent.spring.internal.run.Settings;
import dev.idempotent.spring.internal.run.ThreadContext;
import dev.idempotent.spring.internal.run.Wordings;
import dev.idempotent.store.IdempotencyStore;
import java.util.Locale;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** The guard, the {@link Idempotency} API and the aspect. */
@AutoConfiguration
@EnableConfigurationProperties(IdempotentProperties.class)
@Import(AspectConfiguration.class)
public final class IdempotentAutoConfiguration {

  IdempotentAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  Guard idempotentGuard(
      IdempotentProperties properties,
      ObjectProvider<IdempotencyStore> stores,
      ObjectProvider<GuardListener> listeners) {
    IdempotencyStore store = properties.enabled() ? stores.getIfAvailable() : new OpenStore();
    if (store == null) {
      throw new IllegalStateException(
          "idempotent.store is "
              + properties.store().name().toLowerCase(Locale.ROOT)
              + ", but the application has no "
              + (properties.store() == IdempotentProperties.Store.JDBC
                  ? "DataSource with spring-jdbc"
                  : "RedisConnectionFactory")
              + ". Add one, choose another store (redis, jdbc, memory), or define an IdempotencyStore bean.");
    }
    return new Guard(store, properties.storeTimeout(), listeners.orderedStream().toList());
  }

  @Bean
  GuardLifecycle idempotentGuardLifecycle(
      Guard guard, IdempotentProperties properties, ApplicationContext context) {
    return new GuardLifecycle(guard, properties.keyPrefix(), context.getEnvironment());
  }

  @Bean
  @ConditionalOnMissingBean
  GuardLog idempotentLog() {
    return new GuardLog();
  }

  @Bean
  @ConditionalOnMissingBean
  GuardKit idempotentGuardKit(
      Guard guard,
      IdempotentProperties properties,
      ApplicationContext messages,
      ObjectProvider<CallContexts> contexts,
      ObjectProvider<CallerResolver> callers,
      ObjectProvider<KeyScope> scope,
      ObjectProvider<ResultClassifier> classifiers) {
    return new GuardKit(
        guard,
        new Settings(properties),
        contexts.getIfAvailable(() -> ThreadContext::new),
        new Callers(callers.getIfAvailable()),
        new StoreKeys(properties.keyPrefix(), properties.enabled() ? scope.getIfAvailable() : null),
        new Wordings(messages),
        new Failures(classifiers.orderedStream().toList()));
  }

  @Bean
  @ConditionalOnMissingBean
  Idempotency idempotency(GuardKit kit) {
    return new GuardedIdempotency(kit);
  }
}

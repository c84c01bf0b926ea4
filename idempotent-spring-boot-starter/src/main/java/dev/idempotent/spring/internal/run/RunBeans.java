package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Time;
import dev.idempotent.spring.CallerResolver;
import dev.idempotent.spring.ReceiptCipher;
import dev.idempotent.spring.internal.codec.Encryption;
import dev.idempotent.spring.internal.key.Callers;
import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import dev.idempotent.spring.internal.policy.CoroutineMethods;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.tx.CommitListener;
import dev.idempotent.store.IdempotencyStore;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.type.AnnotationMetadata;

/** The guard and its driver. They are there even when the guard is disabled, for the API's sake. */
@Import({Calls.class, Driver.class, GuardLifecycle.class, GuardLog.class, RunBeans.Advice.class})
public final class RunBeans {

  @Bean
  Guard idempotentGuard(
      IdempotentProperties properties,
      ObjectProvider<IdempotencyStore> stores,
      ObjectProvider<GuardListener> listeners,
      ConfigurableEnvironment environment) {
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
    int maxWaiters =
        Objects.requireNonNullElseGet(
            properties.maxWaiters(), () -> defaultMaxWaiters(environment));
    return new Guard(
        store,
        properties.storeTimeout(),
        maxWaiters,
        listeners.orderedStream().toList(),
        Time.system());
  }

  /**
   * A waiter holds its request's thread, and the first call and all other requests need some too.
   */
  private static int defaultMaxWaiters(ConfigurableEnvironment environment) {
    Binder settings = Binder.get(environment);
    boolean virtual =
        Runtime.version().feature() >= 21
            && settings.bind("spring.threads.virtual.enabled", Boolean.class).orElse(false);
    boolean servlet = environment.getPropertySources().contains("servletContextInitParams");
    if (virtual || !servlet) {
      return Guard.MAX_WAITERS;
    }
    int threads =
        Stream.of("tomcat.threads.max", "jetty.threads.max", "undertow.threads.worker")
            .flatMap(
                name ->
                    Stream.ofNullable(settings.bind("server." + name, Integer.class).orElse(null)))
            .filter(count -> count > 0)
            .findFirst()
            .orElseGet(RunBeans::defaultRequestThreads);
    return Math.max(1, threads / 2);
  }

  private static int defaultRequestThreads() {
    return Libraries.has("io.undertow.Undertow")
        ? 8 * Math.max(2, Runtime.getRuntime().availableProcessors())
        : 200;
  }

  @Bean
  Encryption idempotentEncryption(
      IdempotentProperties properties, ObjectProvider<ReceiptCipher> cipher) {
    return new Encryption(
        cipher.getIfAvailable(),
        properties.encryption().current(),
        properties.encryption().keys(),
        new LogThrottle(LogFactory.getLog("dev.idempotent")::error)::log);
  }

  @Bean
  Callers idempotentCallers(
      IdempotentProperties properties,
      ObjectProvider<CallerResolver> resolver,
      ApplicationContext context) {
    String onlyIssuer =
        context
            .getEnvironment()
            .getProperty("spring.security.oauth2.resourceserver.jwt.issuer-uri");
    return new Callers(resolver.getIfAvailable(), properties.caller(), onlyIssuer, context);
  }

  @ConditionalOnIdempotentEnabled
  @Import({AutoProxying.class, GuardAdvisor.class, TransactionAdvice.class, CoroutineImport.class})
  static final class Advice {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static CommitListener idempotentCommitListener() {
      return new CommitListener(() -> Batch.watchesOnThread(RunningCall.watchesOnThread()));
    }

    @Bean
    Policies idempotentPolicies(
        ConfigurableListableBeanFactory beans,
        IdempotentProperties properties,
        List<Front> fronts) {
      return new Policies(
          beans, properties, fronts.stream().map(Front::type).collect(Collectors.toSet()));
    }
  }

  /** By name, since the class cannot be loaded without Kotlin. */
  static final class CoroutineImport implements ImportSelector {
    @Override
    public String[] selectImports(AnnotationMetadata metadata) {
      return CoroutineMethods.SUPPORTED
          ? new String[] {RunBeans.class.getPackageName() + ".CoroutineAdvisor"}
          : new String[0];
    }
  }

  /** The annotations must work even where Boot's AOP auto-configuration is off. */
  static final class AutoProxying implements ImportBeanDefinitionRegistrar {

    @Override
    public void registerBeanDefinitions(
        AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
      AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
    }
  }
}

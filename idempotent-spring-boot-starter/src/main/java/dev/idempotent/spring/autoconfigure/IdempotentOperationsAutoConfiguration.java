package dev.idempotent.spring.autoconfigure;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.KeyScope;
import dev.idempotent.spring.internal.observability.EvictionCheck;
import dev.idempotent.spring.internal.observability.GuardEvents;
import dev.idempotent.spring.internal.observability.GuardMeters;
import dev.idempotent.spring.internal.observability.GuardObservations;
import dev.idempotent.spring.internal.observability.IdempotentEndpoint;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.run.GuardAdvisor;
import dev.idempotent.spring.internal.run.GuardKit;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Meters, spans, events, the actuator endpoint and the eviction warning. */
@AutoConfiguration(
    afterName = {
      "dev.idempotent.spring.autoconfigure.IdempotentRedisAutoConfiguration",
      "org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration",
      "org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration",
      "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration",
      "org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration"
    })
@ConditionalOnIdempotentEnabled
public final class IdempotentOperationsAutoConfiguration {

  IdempotentOperationsAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  GuardEvents idempotentEvents(ApplicationEventPublisher publisher) {
    return new GuardEvents(publisher);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  @ConditionalOnSingleCandidate(MeterRegistry.class)
  static final class Meters {

    @Bean
    @ConditionalOnMissingBean
    GuardMeters idempotentMeters(
        MeterRegistry registry,
        ObjectProvider<Guard> guard,
        ObjectProvider<GuardAdvisor<?>> advisors) {
      return new GuardMeters(registry, guard, advisors);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ObservationRegistry.class)
  @ConditionalOnSingleCandidate(ObservationRegistry.class)
  static final class Spans {

    @Bean
    @ConditionalOnMissingBean
    GuardObservations idempotentObservations(ObservationRegistry registry) {
      return new GuardObservations(registry);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static final class Actuator {

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnAvailableEndpoint
    IdempotentEndpoint idempotentEndpoint(
        GuardKit kit, List<GuardAdvisor<?>> advisors, ObjectProvider<KeyScope> scope) {
      return new IdempotentEndpoint(kit, advisors, scope.getIfAvailable() != null);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(RedisConnectionFactory.class)
  @ConditionalOnBean(name = "idempotentRedisStore")
  static final class Eviction {

    @Bean
    @ConditionalOnMissingBean
    EvictionCheck idempotentEvictionCheck(
        RedisConnectionFactory factory, Guard guard, IdempotentProperties properties) {
      return new EvictionCheck(factory, guard, properties.keyPrefix());
    }
  }
}

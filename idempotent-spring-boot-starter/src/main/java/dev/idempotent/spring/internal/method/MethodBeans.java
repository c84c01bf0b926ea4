package dev.idempotent.spring.internal.method;

import dev.idempotent.Idempotency;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.policy.ConfiguredOperations;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.Front;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** {@code @Idempotent} and the {@link Idempotency} API. */
public final class MethodBeans {

  @Bean
  Front idempotentMethodFront(Driver driver) {
    return new Front(Policy.Type.IDEMPOTENT, driver::invoke);
  }

  @Bean
  @ConditionalOnMissingBean
  Idempotency idempotency(
      IdempotentProperties properties,
      ConfiguredOperations operations,
      Guard guard,
      Driver driver,
      Calls calls,
      BeanFactory beans) {
    return new Blocks(properties, operations, guard, driver, calls, beans);
  }
}

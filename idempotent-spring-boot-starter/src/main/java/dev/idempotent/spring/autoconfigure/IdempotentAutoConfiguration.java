package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.method.MethodBeans;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.PolicyBeans;
import dev.idempotent.spring.internal.run.RunBeans;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;

/** The guard, {@code @Idempotent} and the {@code Idempotency} API. */
@AutoConfiguration
@EnableConfigurationProperties(IdempotentProperties.class)
@Import({PolicyBeans.class, RunBeans.class, MethodBeans.class})
public final class IdempotentAutoConfiguration {
  IdempotentAutoConfiguration() {}
}

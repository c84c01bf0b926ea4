package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.run.CommitWatch;
import dev.idempotent.spring.internal.run.CommitsInDoubt;
import dev.idempotent.spring.internal.run.GuardAdvisor;
import dev.idempotent.spring.internal.run.IdempotentAspect;
import dev.idempotent.spring.internal.run.StartupCheck;
import java.util.List;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.type.AnnotationMetadata;

@Configuration(proxyBeanMethods = false)
@ConditionalOnIdempotentEnabled
@Import(AspectConfiguration.AutoProxying.class)
final class AspectConfiguration {

  AspectConfiguration() {}

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  @ConditionalOnMissingBean
  static IdempotentAspect idempotentAspect(BeanFactory beans) {
    return new IdempotentAspect(beans);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static CommitWatch idempotentCommitWatch() {
    return new CommitWatch();
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static CommitsInDoubt idempotentCommitsInDoubt() {
    return new CommitsInDoubt();
  }

  @Bean
  StartupCheck idempotentStartupCheck(
      ConfigurableListableBeanFactory beans, List<GuardAdvisor<?>> advisors) {
    return new StartupCheck(beans, advisors);
  }

  /** The annotation must work even where Boot's AOP auto-configuration is off. */
  static final class AutoProxying implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(
        AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
      AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
    }
  }
}

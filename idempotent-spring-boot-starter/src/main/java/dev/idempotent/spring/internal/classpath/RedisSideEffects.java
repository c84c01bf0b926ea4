package dev.idempotent.spring.internal.classpath;

import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * Warns at start-up of what Boot does only because this starter brings Spring Data Redis. It
 * changes nothing, since an application may have meant it. Boot's beans are known by name, because
 * their packages differ between Boot 3.5 and 4.
 */
public final class RedisSideEffects implements SmartInitializingSingleton {

  private static final Log LOG = LogFactory.getLog(RedisSideEffects.class);

  private final ApplicationContext context;

  RedisSideEffects(ApplicationContext context) {
    this.context = context;
  }

  @Override
  public void afterSingletonsInstantiated() {
    if (bootChoseRedisCaches() && !applicationChoseRedisCaches()) {
      LOG.warn(
          "@Cacheable keeps its values in Redis, serialized and without a ttl, because Spring Boot"
              + " prefers Redis once it is on the class path, and idempotent-spring-boot-starter"
              + " brings it. Set spring.cache.type="
              + cacheTypeWithoutRedis()
              + " to keep them in memory, or spring.cache.type=redis if Redis is meant.");
    }
    if (context.containsBean("redisHealthContributor") && nothingAsksForRedis()) {
      LOG.warn(
          "The health endpoint is DOWN unless a Redis answers, because"
              + " idempotent-spring-boot-starter brings Spring Data Redis, although it keeps no keys"
              + " there. Set management.health.redis.enabled=false, or true if you use Redis.");
    }
  }

  private boolean bootChoseRedisCaches() {
    return Stream.of("autoconfigure.cache", "cache.autoconfigure")
        .map(part -> "org.springframework.boot." + part + ".RedisCacheConfiguration")
        .anyMatch(context::containsBeanDefinition);
  }

  private boolean applicationChoseRedisCaches() {
    return isSet("spring.cache.type")
        || isSet("spring.cache.redis")
        || Stream.of(
                "org.springframework.data.redis.cache.RedisCacheConfiguration",
                "org.springframework.boot.autoconfigure.cache.RedisCacheManagerBuilderCustomizer",
                "org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer")
            .anyMatch(this::hasBeanOfType);
  }

  /** The providers that Boot tries after Redis. JCache, Hazelcast and the rest come before it. */
  private String cacheTypeWithoutRedis() {
    if (hasClass("org.cache2k.extra.spring.SpringCache2kCacheManager")) {
      return "cache2k";
    }
    return hasClass("com.github.benmanes.caffeine.cache.Caffeine")
            && hasClass("org.springframework.cache.caffeine.CaffeineCacheManager")
        ? "caffeine"
        : "simple";
  }

  private boolean nothingAsksForRedis() {
    // In a test, the store in memory only stands in for Redis.
    return !context.containsBean("idempotentRedisStore")
        && !context.containsBean("idempotentTestStore")
        && !isSet("management.health.redis.enabled")
        && Stream.of("host", "port", "url", "sentinel", "cluster")
            .noneMatch(address -> isSet("spring.data.redis." + address));
  }

  /** Returns whether this property, or one below it, has a value. */
  private boolean isSet(String property) {
    ConfigurationPropertyName name = ConfigurationPropertyName.of(property);
    for (var source : ConfigurationPropertySources.get(context.getEnvironment())) {
      if (source.getConfigurationProperty(name) != null
          || source.containsDescendantOf(name) == ConfigurationPropertyState.PRESENT) {
        return true;
      }
    }
    return false;
  }

  private boolean hasBeanOfType(String name) {
    return hasClass(name)
        && context.getBeanNamesForType(ClassUtils.resolveClassName(name, context.getClassLoader()))
                .length
            > 0;
  }

  private boolean hasClass(String name) {
    return ClassUtils.isPresent(name, context.getClassLoader());
  }
}

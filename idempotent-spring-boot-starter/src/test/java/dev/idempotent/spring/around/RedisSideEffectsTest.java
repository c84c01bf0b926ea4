package dev.idempotent.spring.around;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.autoconfigure.IdempotentWarningsAutoConfiguration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.health.DataRedisReactiveHealthContributorAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;

/** No test here connects to Redis. */
@ExtendWith(OutputCaptureExtension.class)
@Tag("slow")
class RedisSideEffectsTest {
  private static final String JCACHE = "javax.cache";
  private static final String CAFFEINE = "com.github.benmanes";

  private final ApplicationContextRunner app =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  DataRedisAutoConfiguration.class,
                  CacheAutoConfiguration.class,
                  IdempotentWarningsAutoConfiguration.class));
  private final ApplicationContextRunner caching =
      app.withUserConfiguration(Caching.class).withClassLoader(new FilteredClassLoader(JCACHE));
  private final ApplicationContextRunner withHealth =
      app.withConfiguration(
          AutoConfigurations.of(DataRedisReactiveHealthContributorAutoConfiguration.class));

  @ParameterizedTest
  @CsvSource({
    "nothing, caffeine, CaffeineCacheManager",
    CAFFEINE + ", simple, ConcurrentMapCacheManager"
  })
  void cachesThatMovedToRedisGetOneWarningWhoseSettingMovesThemBack(
      String absent, String type, String manager, CapturedOutput log) {
    var before = caching.withClassLoader(new FilteredClassLoader(JCACHE, absent));
    before.run(context -> assertThat(context).hasSingleBean(RedisCacheManager.class));
    assertThat(log).contains("Set spring.cache.type=" + type + " ");

    before
        .withPropertyValues("spring.cache.type=" + type)
        .run(
            context ->
                assertThat(context.getBean(CacheManager.class).getClass().getSimpleName())
                    .isEqualTo(manager));
    assertThat(log).containsOnlyOnce("@Cacheable");
  }

  @Test
  void anApplicationThatMeantRedisKeepsItAndHearsNothing(CapturedOutput log) {
    var variable =
        new SystemEnvironmentPropertySource(
            "test-systemEnvironment", Map.of("SPRING_CACHE_REDIS_TIMETOLIVE", "1m"));
    for (var meant :
        new ApplicationContextRunner[] {
          caching.withPropertyValues("spring.cache.type=redis"),
          caching.withInitializer(c -> c.getEnvironment().getPropertySources().addLast(variable)),
          caching.withBean(
              RedisCacheConfiguration.class, RedisCacheConfiguration::defaultCacheConfig),
          caching.withBean(RedisCacheManagerBuilderCustomizer.class, () -> builder -> {})
        }) {
      meant.run(context -> assertThat(context).hasSingleBean(RedisCacheManager.class));
    }
    assertThat(log).doesNotContain("@Cacheable");
  }

  @Test
  void aJCacheProviderAndAnOwnManagerStayWhereTheyWere(CapturedOutput log) {
    // Redisson, which the tests have, is a JCache provider.
    for (var staying :
        new ApplicationContextRunner[] {
          app,
          app.withUserConfiguration(Caching.class),
          caching.withBean(ConcurrentMapCacheManager.class)
        }) {
      staying.run(context -> assertThat(context).doesNotHaveBean(RedisCacheManager.class));
    }
    assertThat(log).doesNotContain("@Cacheable");
  }

  @Test
  void aHealthCheckOfARedisThatNothingUsesGetsOneWarningWhoseSettingRemovesIt(CapturedOutput log) {
    withHealth.run(context -> assertThat(context).hasBean("redisHealthContributor"));
    withHealth
        .withPropertyValues("management.health.redis.enabled=false")
        .run(context -> assertThat(context).doesNotHaveBean("redisHealthContributor"));

    assertThat(log).containsOnlyOnce("management.health.redis.enabled=false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"management.health.redis.enabled=true", "spring.data.redis.port=6380"})
  void aHealthCheckThatIsMeantGetsNone(String setting, CapturedOutput log) {
    withHealth
        .withPropertyValues(setting)
        .run(context -> assertThat(context).hasBean("redisHealthContributor"));

    assertThat(log).doesNotContain("management.health");
  }

  @EnableCaching
  static class Caching {}
}

package dev.idempotent.spring.topology;

import dev.idempotent.spring.testing.TestApp;
import java.util.List;
import org.redisson.config.Config;
import org.redisson.spring.data.connection.RedissonConnectionFactory;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.context.annotation.Bean;

/** The connection factories, each with its default settings. */
enum Client {
  LETTUCE,
  JEDIS,
  REDISSON;

  TestApp application() {
    return this == REDISSON
        ? TestApp.of(OnRedisson.class)
        : TestApp.of().properties("spring.data.redis.client-type=" + this);
  }

  static class OnRedisson {
    @Bean
    RedissonConnectionFactory redisConnectionFactory(DataRedisProperties redis) {
      Config config = new Config();
      if (redis.getSentinel() != null) {
        config
            .useSentinelServers()
            .setMasterName(redis.getSentinel().getMaster())
            .addSentinelAddress(urls(redis.getSentinel().getNodes()));
      } else if (redis.getCluster() != null) {
        config.useClusterServers().addNodeAddress(urls(redis.getCluster().getNodes()));
      } else {
        config.useSingleServer().setAddress("redis://" + redis.getHost() + ":" + redis.getPort());
      }
      return new RedissonConnectionFactory(config);
    }

    private static String[] urls(List<String> nodes) {
      return nodes.stream().map(node -> "redis://" + node).toArray(String[]::new);
    }
  }
}

package dev.idempotent.spring.topology;

import dev.idempotent.servers.RedisCluster;
import dev.idempotent.servers.RedisSentinels;
import dev.idempotent.servers.RedisServer;
import java.util.List;
import java.util.function.Consumer;

/** The ways to run Redis. */
enum Topology {
  /** With no replica, its successor is itself, restarted from its append-only file. */
  STANDALONE {
    @Override
    Servers start() {
      RedisServer redis = RedisServer.start("--appendonly", "yes", "--appendfsync", "always");
      return new Servers(
          List.of(
              "spring.data.redis.host=" + redis.host(), "spring.data.redis.port=" + redis.port()),
          fault -> {
            fault.accept(redis);
            redis.restart();
          },
          redis::close);
    }
  },
  SENTINEL {
    @Override
    Servers start() {
      RedisSentinels redis = RedisSentinels.start();
      return new Servers(
          List.of(
              "spring.data.redis.sentinel.master=" + redis.masterName(),
              "spring.data.redis.sentinel.nodes=" + String.join(",", redis.nodes())),
          fault -> {
            RedisServer master = redis.master();
            redis.awaitReplication();
            fault.accept(master);
            redis.awaitSuccessorOf(master);
          },
          redis::close);
    }
  },
  CLUSTER {
    @Override
    Servers start() {
      RedisCluster redis = RedisCluster.start();
      return new Servers(
          List.of("spring.data.redis.cluster.nodes=" + String.join(",", redis.nodes())),
          fault -> {
            RedisServer master = redis.masters().get(0);
            redis.awaitReplication();
            fault.accept(master);
            redis.awaitSuccessorOf(master);
          },
          redis::close);
    }
  };

  abstract Servers start();

  /**
   * Running servers.
   *
   * @param failover applies a fault to a master whose writes are safe, and waits for its successor
   */
  record Servers(
      List<String> properties, Consumer<Consumer<RedisServer>> failover, Runnable stop) {}
}

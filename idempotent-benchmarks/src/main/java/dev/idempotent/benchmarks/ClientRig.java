package dev.idempotent.benchmarks;

import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.servers.RedisCluster;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.store.IdempotencyStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.util.function.SingletonSupplier;

/** The plain call and its bare loop on another Redis client or topology, started at first use. */
record ClientRig(
    List<RedisServer> masters,
    Guard guard,
    IdempotencyStore store,
    Plain plain,
    StringRedisTemplate template) {

  static final Supplier<ClientRig> CLUSTER =
      SingletonSupplier.of(
          () -> {
            RedisCluster cluster = RedisCluster.start();
            return start(
                cluster.masters(),
                "spring.data.redis.cluster.nodes=" + String.join(",", cluster.nodes()));
          });

  static final Supplier<ClientRig> JEDIS =
      SingletonSupplier.of(
          () ->
              start(
                  List.of(Rig.REDIS),
                  "spring.data.redis.client-type=jedis",
                  "spring.data.redis.host=" + Rig.REDIS.host(),
                  "spring.data.redis.port=" + Rig.REDIS.port()));

  private static ClientRig start(List<RedisServer> masters, String... properties) {
    ConfigurableApplicationContext app =
        new SpringApplicationBuilder(Beans.class)
            .web(WebApplicationType.NONE)
            .properties("logging.level.root=error", "spring.main.banner-mode=off")
            .properties(properties)
            .run();
    ClientRig rig =
        new ClientRig(
            masters,
            app.getBean(Guard.class),
            app.getBean(IdempotencyStore.class),
            app.getBean(Plain.class),
            app.getBean(StringRedisTemplate.class));
    Rig.OTHERS.add(rig);
    return rig;
  }

  void ours() {
    plain.place(Rig.freshOrder());
  }

  boolean bare() {
    return Floors.setIfAbsent(template, Rig.freshOrder());
  }

  /**
   * The floor on a cluster: the store's claim, and a completion of its own that nobody waits for.
   */
  CompletableFuture<Boolean> unguarded() {
    return Floors.claimAndComplete(store, new byte[0]);
  }

  void reset() throws InterruptedException {
    guard.drain(Duration.ZERO);
    masters.forEach(master -> master.cli("FLUSHALL", "SYNC"));
  }

  static class Plain {
    @Idempotent(key = "#order.no")
    public void place(Contenders.Order order) {}
  }

  @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
  @Import(Plain.class)
  static class Beans {}
}

package dev.idempotent.spring.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.servers.RedisCluster;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.servers.TcpProxy;
import dev.idempotent.spring.testing.TestApp;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.data.redis.autoconfigure.ClientResourcesBuilderCustomizer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** One master of three is out of reach, and the cluster does not replace it. */
@Tag("long")
@Tag("server")
class ClusterPressureTest {
  /** Less than the time after which any silent node has its connection replaced. */
  private static final Duration SOON = Duration.ofSeconds(8);

  private static final Map<Integer, TcpProxy> PROXIES = new ConcurrentHashMap<>();

  @AutoClose private final RedisCluster cluster = RedisCluster.start();
  private final RedisServer master = cluster.masters().get(0);
  private final TcpProxy proxy =
      PROXIES.computeIfAbsent(master.port(), port -> TcpProxy.to(master.host(), port));
  private final ConfigurableApplicationContext app =
      TestApp.of(ThroughProxies.class)
          .properties(
              "spring.data.redis.cluster.nodes=" + String.join(",", cluster.nodes()),
              "idempotent.store-timeout=1s")
          .start();
  private final Guard guard = app.getBean(Guard.class);

  @AfterEach
  void stop() {
    proxy.resume();
    app.close();
    PROXIES.remove(master.port()).close();
  }

  @Test
  void aClaimWhoseReplyIsLostIsTakenBackAlthoughNoOtherCallComes() {
    String key = keyOn(true);
    await().until(() -> runs(keyOn(true)));
    proxy.delayReplies(Duration.ofHours(1));
    assertThat(runs(key)).isFalse();
    assertThat(master.cli("EXISTS", key)).isEqualTo("1");

    proxy.resume();

    await().atMost(SOON).until(() -> master.cli("EXISTS", key).equals("0"));
    assertThat(runs(key)).isTrue();
  }

  @Test
  void theOtherShardsAreServedAgainAlthoughTheFailedKeysHaveAHashTag() {
    await().until(() -> runs(keyOn(true)) && runs(keyOn(false)));
    String tag = "{" + keyOn(true) + "}";
    proxy.silence();

    List.of("1", "2", "3").forEach(id -> assertThat(runs(tag + id)).isFalse());

    await().atMost(SOON).until(guard::isStoreAvailable);
    assertThat(runs(keyOn(false))).isTrue();
  }

  private String keyOn(boolean thatMaster) {
    return Stream.generate(() -> UUID.randomUUID().toString())
        .filter(key -> master.cli("EXISTS", key).equals("0") == thatMaster)
        .findFirst()
        .orElseThrow();
  }

  private boolean runs(String key) {
    Operation operation = Operation.builder("place", Duration.ofMinutes(5)).build();
    return guard.admit(new Call(operation, key, code -> "")).join() instanceof Claim claim
        && claim.end(Ending.returned(null)).join().outcome() == Outcome.COMPLETED;
  }

  static class ThroughProxies {
    @Bean
    ClientResourcesBuilderCustomizer throughProxies() {
      return resources ->
          resources.socketAddressResolver(
              MappingSocketAddressResolver.create(
                  (HostAndPort address) ->
                      PROXIES.containsKey(address.getPort())
                          ? HostAndPort.of(
                              address.getHostText(), PROXIES.get(address.getPort()).port())
                          : address));
    }
  }
}

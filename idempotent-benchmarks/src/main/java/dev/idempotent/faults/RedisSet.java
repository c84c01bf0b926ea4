package dev.idempotent.faults;

import dev.idempotent.servers.RedisSentinels;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.servers.TcpProxy;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.sentinel.api.StatefulRedisSentinelConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Redis with Sentinel, the faults that need several steps, and a record of when it lost data. */
final class RedisSet implements AutoCloseable {

  private final RedisSentinels sentinels = RedisSentinels.start();
  private final RedisClient client = RedisClient.create();
  private final Map<Integer, TcpProxy> proxies = new HashMap<>();
  private final List<DataLoss> losses = new CopyOnWriteArrayList<>();

  RedisSet() {
    allowFailover(false);
    RedisServer master = master();
    proxies.put(master.port(), TcpProxy.to(master.host(), master.port()));
    Pattern.compile("slave0:.*port=(\\d+)")
        .matcher(master.cli("INFO", "replication"))
        .results()
        .map(replica -> Integer.valueOf(replica.group(1)))
        .forEach(port -> proxies.put(port, TcpProxy.to(master.host(), port)));
  }

  /** Returns what an application needs to connect. */
  List<String> properties() {
    List<String> properties = new ArrayList<>();
    properties.add("spring.data.redis.sentinel.master=" + sentinels.masterName());
    properties.add("spring.data.redis.sentinel.nodes=" + String.join(",", sentinels.nodes()));
    proxies.forEach((port, proxy) -> properties.add("proxy." + port + "=" + proxy.port()));
    return properties;
  }

  RedisServer master() {
    return sentinels.master();
  }

  TcpProxy proxy() {
    return Objects.requireNonNull(proxies.get(master().port()));
  }

  /** Returns false, too, while the master is down. */
  boolean holds(String key) {
    try {
      return master().cli("EXISTS", key).equals("1");
    } catch (UncheckedIOException down) {
      return false;
    }
  }

  List<DataLoss> losses() {
    return losses;
  }

  /** Has the master refuse whatever takes memory, as one that is full under noeviction does. */
  void beFull(Duration time) {
    RedisServer master = master();
    master.cli("CONFIG", "SET", "maxmemory", "1");
    Time.pass(time);
    master.cli("CONFIG", "SET", "maxmemory", "0");
  }

  /** Restarts the master from a snapshot that has every write. */
  void restartWithData() {
    RedisServer master = master();
    sentinels.awaitReplication();
    master.cli("CLIENT", "PAUSE", "600000", "WRITE");
    Time.require("a snapshot", () -> master.cli("SAVE").equals("OK"));
    master.restart();
    Time.require("the snapshot to load", () -> master.cli("PING").equals("PONG"));
    try {
      String directory = master.cli("CONFIG", "GET", "dir").lines().toList().get(1);
      Files.delete(Path.of(directory, "dump.rdb"));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    sentinels.awaitReplication();
  }

  /** The master is back before the sentinels mind, and the replica copies its emptiness. */
  void restartEmpty() {
    long start = System.currentTimeMillis();
    master().restart();
    losses.add(new DataLoss(DataLoss.Cause.EMPTY_RESTART, 0, start, System.currentTimeMillis()));
    sentinels.awaitReplication();
  }

  /** Kills a master whose replica is behind, as on loopback it otherwise never is. */
  void failOverKilled(Duration lag) {
    failOver(
        old -> {
          old.cli("ACL", "SETUSER", "default", "-psync", "-sync");
          old.cli("CLIENT", "KILL", "TYPE", "replica");
          Time.pass(lag);
          old.stop();
        },
        RedisServer::restart);
  }

  /** The old master wakes up and serves its connections for a while, beside its successor. */
  void failOverFrozen(Duration splitBrain) {
    failOver(
        RedisServer::freeze,
        old -> {
          old.thaw();
          Time.pass(splitBrain);
        });
  }

  private void failOver(Consumer<RedisServer> takeDown, Consumer<RedisServer> bringBack) {
    RedisServer old = master();
    long replicated = System.currentTimeMillis();
    sentinels.awaitReplication();
    long start = System.currentTimeMillis();
    takeDown.accept(old);
    allowFailover(true);
    sentinels.awaitSuccessorOf(old);
    allowFailover(false);
    bringBack.accept(old);
    old.cli("REPLICAOF", master().host(), String.valueOf(master().port()));
    long end = System.currentTimeMillis();
    losses.add(new DataLoss(DataLoss.Cause.FAILOVER, replicated, start, end));
    sentinels.rejoin(old);
  }

  /** A failover that a busy machine set off would lose data with no record of it. */
  private void allowFailover(boolean allowed) {
    for (String node : sentinels.nodes()) {
      try (StatefulRedisSentinelConnection<String, String> sentinel =
          client.connectSentinel(RedisURI.create("redis://" + node))) {
        sentinel
            .sync()
            .set(sentinels.masterName(), "down-after-milliseconds", allowed ? "2000" : "600000");
      }
    }
  }

  @Override
  public void close() {
    proxies.values().forEach(TcpProxy::close);
    client.close();
    sentinels.close();
  }
}

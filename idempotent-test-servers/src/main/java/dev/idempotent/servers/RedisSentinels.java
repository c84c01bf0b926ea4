package dev.idempotent.servers;

import java.util.List;
import java.util.stream.Stream;

/** A master and a replica, watched by three sentinels that give up on a master after 2 seconds. */
public final class RedisSentinels implements AutoCloseable {
  private static final String NAME = "main";

  private final List<RedisServer> servers;
  private final List<RedisServer> sentinels;

  private RedisSentinels() {
    servers = List.of(dataNode(), dataNode());
    RedisServer master = servers.get(0);
    follow(servers.get(1), master);
    sentinels = Stream.generate(() -> sentinelOf(master)).limit(3).toList();
    awaitReadyForFailover();
  }

  public static RedisSentinels start() {
    return new RedisSentinels();
  }

  public String masterName() {
    return NAME;
  }

  /** The sentinels, each as {@code host:port}. */
  public List<String> nodes() {
    return sentinels.stream().map(RedisServer::address).toList();
  }

  /** The server that the first sentinel takes for the master. */
  public RedisServer master() {
    return servers.stream()
        .filter(server -> names(sentinels.get(0), server))
        .findFirst()
        .orElseThrow();
  }

  /** Waits until the replica has all that the master has now. */
  public void awaitReplication() {
    RedisServer master = master();
    Replication.await(master, other(master));
  }

  /** Kills the master, waits for its successor, and brings it back, empty, as the replica. */
  public void failover() {
    RedisServer old = master();
    old.stop();
    awaitSuccessorOf(old);
    old.restart();
    rejoin(old);
  }

  /** Waits until all sentinels name the other server, after this one was stopped or frozen. */
  public RedisServer awaitSuccessorOf(RedisServer old) {
    RedisServer successor = other(old);
    Wait.until(
        () -> sentinels.stream().allMatch(sentinel -> names(sentinel, successor)),
        () -> "the sentinels to promote " + successor.address() + ". They say: " + views());
    return successor;
  }

  /**
   * Makes a former master that runs again the replica and drops its clients, as the sentinels would
   * some seconds later.
   */
  public void rejoin(RedisServer old) {
    follow(old, other(old));
    old.cli("CLIENT", "KILL", "TYPE", "normal");
    awaitReadyForFailover();
  }

  @Override
  public void close() {
    sentinels.forEach(RedisServer::close);
    servers.forEach(RedisServer::close);
  }

  private List<String> views() {
    return sentinels.stream()
        .map(each -> each.cli("INFO", "sentinel") + each.cli("SENTINEL", "REPLICAS", NAME))
        .toList();
  }

  private RedisServer other(RedisServer server) {
    return servers.get(1 - servers.indexOf(server));
  }

  private void awaitReadyForFailover() {
    Wait.until(
        () -> sentinels.stream().allMatch(RedisSentinels::seesPeersAndReplica),
        () -> "the sentinels to find each other and the replica");
  }

  private static boolean seesPeersAndReplica(RedisServer sentinel) {
    String replicas = sentinel.cli("SENTINEL", "REPLICAS", NAME);
    return sentinel.cli("SENTINEL", "MASTER", NAME).contains("num-other-sentinels\n2")
        && replicas.contains("flags\nslave\n")
        && replicas.contains("master-link-status\nok");
  }

  private static boolean names(RedisServer sentinel, RedisServer server) {
    return sentinel.cli("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME).endsWith("\n" + server.port());
  }

  private static void follow(RedisServer replica, RedisServer master) {
    replica.cli("REPLICAOF", master.host(), String.valueOf(master.port()));
    Replication.await(master, replica);
  }

  private static RedisServer dataNode() {
    // A snapshot left by replication would give a restarted server old keys.
    return RedisServer.process(
        "--repl-diskless-sync", "yes",
        "--repl-diskless-sync-delay", "0",
        "--repl-diskless-load", "swapdb");
  }

  private static RedisServer sentinelOf(RedisServer master) {
    return RedisServer.sentinel(
        "sentinel monitor %s %s %d 2".formatted(NAME, master.host(), master.port()),
        "sentinel down-after-milliseconds " + NAME + " 2000",
        "sentinel failover-timeout " + NAME + " 4000");
  }
}

package dev.idempotent.servers;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three masters with a replica each, which give up on a node after 2 seconds. */
public final class RedisCluster implements AutoCloseable {
  private static final int SHARDS = 3;
  private static final int SLOTS = 16_384;

  /** Shard n is made of servers n and n + 3. */
  private final List<RedisServer> servers =
      Stream.generate(RedisCluster::node).limit(2 * SHARDS).toList();

  private RedisCluster() {
    for (int index = 0; index < servers.size(); index++) {
      servers.get(index).cli("CLUSTER", "SET-CONFIG-EPOCH", String.valueOf(index + 1));
    }
    for (int shard = 0; shard < SHARDS; shard++) {
      Stream<String> slots =
          IntStream.range(shard * SLOTS / SHARDS, (shard + 1) * SLOTS / SHARDS)
              .mapToObj(String::valueOf);
      servers
          .get(shard)
          .cli(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray(String[]::new));
    }
    for (RedisServer server : servers) {
      servers.get(0).cli("CLUSTER", "MEET", server.host(), String.valueOf(server.port()));
    }
    for (RedisServer master : servers.subList(0, SHARDS)) {
      String id = master.cli("CLUSTER", "MYID");
      Wait.until(
          () -> partner(master).cli("CLUSTER", "REPLICATE", id).equals("OK"),
          () -> "a replica to learn of " + master.address());
    }
    awaitWhole();
  }

  public static RedisCluster start() {
    return new RedisCluster();
  }

  /** All six nodes, each as {@code host:port}. */
  public List<String> nodes() {
    return servers.stream().map(RedisServer::address).toList();
  }

  /** The masters of the moment. All nodes must be running. */
  public List<RedisServer> masters() {
    return servers.stream().filter(Replication::isMaster).toList();
  }

  /** Waits until each replica has all that its master has now. */
  public void awaitReplication() {
    masters().forEach(master -> Replication.await(master, partner(master)));
  }

  /** Kills a master, waits for its successor, and brings it back as the replica. */
  public void failover(RedisServer master) {
    master.stop();
    awaitSuccessorOf(master);
    rejoin(master);
  }

  /**
   * Waits until the replica of a stopped or frozen master has taken over and all slots are served.
   */
  public RedisServer awaitSuccessorOf(RedisServer old) {
    RedisServer successor = partner(old);
    Wait.until(
        () ->
            Replication.isMaster(successor)
                && servers.stream().allMatch(server -> server.equals(old) || servesAll(server)),
        () -> "the cluster to promote " + successor.address());
    return successor;
  }

  /** Restarts a former master, and waits until it is its successor's replica. */
  public void rejoin(RedisServer old) {
    old.restart();
    Replication.await(partner(old), old);
    awaitWhole();
  }

  @Override
  public void close() {
    servers.forEach(RedisServer::close);
  }

  private RedisServer partner(RedisServer server) {
    return servers.get((servers.indexOf(server) + SHARDS) % servers.size());
  }

  private void awaitWhole() {
    Wait.until(
        () -> servers.stream().allMatch(server -> servesAll(server) && seesReplicas(server)),
        () -> "all nodes to agree on the cluster");
    awaitReplication();
  }

  private static boolean servesAll(RedisServer server) {
    return server.cli("CLUSTER", "INFO").contains("cluster_state:ok");
  }

  private static boolean seesReplicas(RedisServer server) {
    return server.cli("CLUSTER", "NODES").lines().filter(line -> line.contains("slave ")).count()
        == SHARDS;
  }

  private static RedisServer node() {
    return RedisServer.process(
        "--cluster-enabled", "yes",
        "--cluster-node-timeout", "2000",
        "--cluster-replica-validity-factor", "0",
        "--repl-diskless-sync-delay", "0");
  }
}

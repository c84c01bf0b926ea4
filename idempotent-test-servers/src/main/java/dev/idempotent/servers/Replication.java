package dev.idempotent.servers;

/** Redis's replication, which is asynchronous: a failover loses what the replica has not got. */
final class Replication {
  private Replication() {}

  /** Waits until the replica has all that the master has now. */
  static void await(RedisServer master, RedisServer replica) {
    long written = offset(master);
    Wait.until(
        () -> field(replica, "master_link_status").equals("up") && offset(replica) >= written,
        () -> replica.address() + " to catch up with " + master.address());
  }

  static boolean isMaster(RedisServer server) {
    return field(server, "role").equals("master");
  }

  private static long offset(RedisServer server) {
    return Long.parseLong(field(server, "master_repl_offset"));
  }

  private static String field(RedisServer server, String name) {
    return server
        .cli("INFO", "replication")
        .lines()
        .filter(line -> line.startsWith(name + ":"))
        .map(line -> line.substring(name.length() + 1))
        .findFirst()
        .orElse("");
  }
}

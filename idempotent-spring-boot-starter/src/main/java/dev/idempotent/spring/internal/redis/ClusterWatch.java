package dev.idempotent.spring.internal.redis;

import static io.lettuce.core.cluster.models.partitions.RedisClusterNode.NodeFlag.FAIL;
import static io.lettuce.core.cluster.models.partitions.RedisClusterNode.NodeFlag.HANDSHAKE;
import static io.lettuce.core.cluster.models.partitions.RedisClusterNode.NodeFlag.NOADDR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.idempotent.spring.internal.compat.LibraryMember;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps our cluster connection's map of slots current: Lettuce's timer asks one node a second.
 *
 * <p>Lettuce's own refresh is off by default, and waits a minute for a frozen node. Replacing the
 * connection instead would hold up the healthy shards too.
 */
final class ClusterWatch {

  private static final long LOST_AFTER_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final StatefulRedisClusterConnection<byte[], byte[]> connection;
  private final Function<RedisClusterNode, CompletableFuture<byte @Nullable []>> askForMap;
  private final Runnable eachSecond;
  private final Future<?> polls;
  private volatile long lastAnswer = System.nanoTime();
  private int turn = ThreadLocalRandom.current().nextInt();

  ClusterWatch(
      StatefulRedisClusterConnection<byte[], byte[]> connection,
      Function<RedisClusterNode, CompletableFuture<byte @Nullable []>> askForMap,
      Runnable eachSecond) {
    this.eachSecond = eachSecond;
    this.askForMap = askForMap;
    this.connection = connection;
    this.polls =
        connection
            .getResources()
            .eventExecutorGroup()
            .scheduleWithFixedDelay(this::poll, 1, 1, TimeUnit.SECONDS);
  }

  /** Returns whether any node has answered lately. */
  boolean inTouch() {
    return System.nanoTime() - lastAnswer < LOST_AFTER_NANOS;
  }

  void close() {
    polls.cancel(false);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // If this node fails, the next is asked.
  private void poll() {
    eachSecond.run();
    List<RedisClusterNode> nodes =
        connection.getPartitions().stream().filter(node -> !node.is(FAIL)).toList();
    askForMap
        .apply(nodes.get(Math.floorMod(turn++, nodes.size())))
        .thenAccept(answer -> learn(new String(requireNonNull(answer), UTF_8)));
  }

  private void learn(String answer) {
    lastAnswer = System.nanoTime();
    Partitions map = new Partitions();
    ClusterPartitionParser.parse(answer).stream()
        .filter(node -> !node.is(NOADDR) && !node.is(HANDSHAKE))
        // Lettuce then closes a replaced master's connection and sends on what it had buffered.
        .filter(node -> !node.is(FAIL) || !node.getSlots().isEmpty())
        .forEach(map::addPartition);
    map.updateCache();
    // A node that is alone knows no address of its own, and may have been reset.
    if (map.size() > 1) {
      LibraryMember.LETTUCE_SET_SLOTS.call(connection, map);
    }
  }
}

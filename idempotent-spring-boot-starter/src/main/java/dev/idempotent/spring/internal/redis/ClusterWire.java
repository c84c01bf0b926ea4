package dev.idempotent.spring.internal.redis;

import dev.idempotent.internal.guard.NotSentException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ValueOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a cluster. Each command goes straight to its key's master, so that those for one
 * node share a write, and a silent node costs only its own keys. Lettuce follows redirections.
 */
final class ClusterWire implements Wire {

  /** Longer than a time-out, since a new connection also holds up the healthy nodes. */
  private static final Duration REPLACE_AFTER = Duration.ofSeconds(10);

  /** A node that wakes up needs a moment to answer all its connections. */
  private static final long GRACE_MILLIS = 100;

  private final StatefulRedisClusterConnection<byte[], byte[]> connection;
  private final Duration timeout;
  private final Map<String, Node> nodes = new ConcurrentHashMap<>();
  private final ClusterWatch watch;
  private volatile boolean stale;

  ClusterWire(StatefulRedisClusterConnection<byte[], byte[]> connection, Duration timeout) {
    this.connection = connection;
    this.timeout = timeout;
    this.watch =
        new ClusterWatch(
            connection,
            member ->
                node(member)
                    .wire
                    .thenCompose(
                        wire -> wire.send(CommandType.CLUSTER, Wire.arguments().add("NODES"))),
            this::checkMasters);
  }

  @Override
  public CompletableFuture<byte @Nullable []> send(
      CommandType type, CommandArgs<byte[], byte[]> arguments) {
    ByteBuffer key = arguments.getFirstEncodedKey();
    RedisClusterNode master =
        key == null ? null : connection.getPartitions().getMasterBySlot(SlotHash.getSlot(key));
    if (master == null) {
      return sendThroughLettuce(type, arguments);
    }
    Node node = node(master);
    ServerWire wire = node.opened();
    if (node.isSilentFor(timeout)) {

      if (wire != null) {
        wire.ping();
      }
      return CompletableFuture.failedFuture(
          new NotSentException(
              "The cluster's node " + master.getNodeId() + " has stopped answering"));
    }
    return wire == null
        ? sendThroughLettuce(type, arguments)
        : wire.send(type, arguments)
            .exceptionallyCompose(
                failure ->
                    isRedirection(failure)
                        ? sendThroughLettuce(type, arguments)
                        : CompletableFuture.failedFuture(failure));
  }

  /** Runs each second, so that a dead connection is found although no call comes. */
  @SuppressWarnings("FutureReturnValueIgnored") // Without an answer, REPLACE_AFTER decides.
  private void checkMasters() {
    for (RedisClusterNode member : connection.getPartitions()) {
      Node node = nodes.get(member.getNodeId());
      if (node == null || member.hasNoSlots() || !node.isSilentFor(timeout)) {
        continue;
      }
      if (node.isSilentFor(REPLACE_AFTER)) {
        giveUp();
        return;
      }
      // By its id, Lettuce opens a second connection to the node. If that one is answered, the node
      // is well.
      connection
          .getConnectionAsync(member.getNodeId())
          .thenCompose(second -> second.async().ping())
          .thenRunAsync(
              () -> {
                if (node.isSilentFor(timeout)) {
                  giveUp();
                }
              },
              CompletableFuture.delayedExecutor(
                  GRACE_MILLIS, TimeUnit.MILLISECONDS, Runnable::run));
    }
  }

  /**
   * Closing fails what is unanswered, so that lost claims are taken back on the next connection.
   */
  private void giveUp() {
    stale = true;
    CompletableFuture.delayedExecutor(timeout.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
        .execute(this::close);
  }

  private static boolean isRedirection(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    return message.startsWith("MOVED ") || message.startsWith("ASK ");
  }

  private CompletableFuture<byte @Nullable []> sendThroughLettuce(
      CommandType type, CommandArgs<byte[], byte[]> arguments) {
    AsyncCommand<byte[], byte[], byte @Nullable []> reply =
        new AsyncCommand<>(
            new Command<>(type, new ValueOutput<>(ByteArrayCodec.INSTANCE), arguments));
    connection.dispatch(reply);
    return reply;
  }

  private Node node(RedisClusterNode member) {
    Node known = nodes.get(member.getNodeId());
    return known != null && known.reaches(member.getUri())
        ? known
        : nodes.compute(
            member.getNodeId(),
            (id, old) ->
                old != null && old.reaches(member.getUri()) ? old : connect(member.getUri()));
  }

  private Node connect(RedisURI address) {
    return new Node(
        address,
        connection
            .getConnectionAsync(address.getHost(), address.getPort())
            .thenApply(opened -> new ServerWire(opened, timeout, () -> {})),
        System.nanoTime());
  }

  @Override
  public void soon(Runnable task) {
    task.run();
  }

  @Override
  public boolean isUsable() {
    return !stale && watch.inTouch();
  }

  @Override
  public void close() {
    watch.close();
    Wire.closeQuietly(connection);
  }

  private record Node(RedisURI address, CompletableFuture<ServerWire> wire, long since) {

    @Nullable ServerWire opened() {
      return wire.isDone() && !wire.isCompletedExceptionally() ? wire.join() : null;
    }

    /** A node keeps its id when it restarts at another address. */
    boolean reaches(RedisURI current) {
      ServerWire open = opened();
      return current.getPort() == address.getPort()
          && current.getHost().equals(address.getHost())
          && (open == null ? !wire.isDone() : !open.isClosed());
    }

    boolean isSilentFor(Duration limit) {
      ServerWire open = opened();
      return open == null ? System.nanoTime() - since > limit.toNanos() : open.isSilentFor(limit);
    }
  }
}

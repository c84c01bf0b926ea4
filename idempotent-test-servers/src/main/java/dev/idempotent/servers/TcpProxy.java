package dev.idempotent.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** A loopback proxy that breaks the network between a client and its server on demand. */
public final class TcpProxy implements AutoCloseable {
  private final String targetHost;
  private final int targetPort;
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean loseNextReply = new AtomicBoolean();
  private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();
  private volatile Duration delay = Duration.ZERO;
  private volatile boolean silent;
  private volatile boolean refusing;

  private TcpProxy(String targetHost, int targetPort) throws IOException {
    this.targetHost = targetHost;
    this.targetPort = targetPort;
    this.listener = new ServerSocket(0, 512, InetAddress.getLoopbackAddress());
  }

  public static TcpProxy to(String host, int port) {
    try {
      TcpProxy proxy = new TcpProxy(host, port);
      inBackground(proxy::acceptAll);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String host() {
    return Ports.HOST;
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Drops the open connections. New ones are served. */
  public void cut() {
    sockets.forEach(this::drop);
  }

  /**
   * Swallows the next bytes that the server sends on any connection, and drops that connection. The
   * server has then acted on a request, and its client cannot know. Connect first: a handshake's
   * reply counts too.
   */
  public void loseNextReply() {
    loseNextReply.set(true);
  }

  /** Drops the open connections, and each new one at once, until {@link #resume}. */
  public void refuse() {
    refusing = true;
    cut();
  }

  /**
   * Swallows all bytes without closing anything, as a broken route does. After {@link #resume} new
   * connections work, and those that were silenced stay so.
   */
  public void silence() {
    silent = true;
    silenced.addAll(sockets);
  }

  /** Holds each reply back for this long, until {@link #resume}. */
  public void delayReplies(Duration time) {
    delay = time;
  }

  public void resume() {
    refusing = false;
    silent = false;
    delay = Duration.ZERO;
  }

  @Override
  public void close() {
    refuse();
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void acceptAll() {
    while (!listener.isClosed()) {
      try {
        connect(listener.accept());
      } catch (IOException closed) {
        // The loop's condition decides.
      }
    }
  }

  private void connect(Socket client) {
    sockets.add(client);
    if (refusing) {
      drop(client);
      return;
    }
    try {
      Socket server = new Socket(targetHost, targetPort);
      sockets.add(server);
      if (silent) {
        silenced.addAll(List.of(client, server));
      }
      inBackground(() -> copy(client, server, false));
      inBackground(() -> copy(server, client, true));
    } catch (IOException serverDown) {
      drop(client);
    }
  }

  private void copy(Socket from, Socket to, boolean replies) {
    byte[] buffer = new byte[16_384];
    CompletableFuture<?> delivered = CompletableFuture.completedFuture(null);
    try {
      to.setTcpNoDelay(true);
      int length = from.getInputStream().read(buffer);
      while (length >= 0 && !(replies && loseNextReply.getAndSet(false))) {
        if (!silenced.contains(from)) {
          delivered =
              deliver(
                  Arrays.copyOf(buffer, length), to, replies ? delay : Duration.ZERO, delivered);
        }
        length = from.getInputStream().read(buffer);
      }
    } catch (IOException dropped) {
      // One side is gone, so the other goes too.
    }
    drop(from);
    drop(to);
  }

  /** Keeps the order, and lets delays overlap as those of a long line do. */
  private CompletableFuture<?> deliver(
      byte[] bytes, Socket to, Duration after, CompletableFuture<?> earlier) {
    CompletableFuture<Object> due = new CompletableFuture<>();
    if (after.isZero()) {
      due.complete(null);
    } else {
      due = due.completeOnTimeout(null, after.toNanos(), TimeUnit.NANOSECONDS);
    }
    return earlier.runAfterBoth(
        due,
        () -> {
          try {
            to.getOutputStream().write(bytes);
          } catch (IOException dropped) {
            drop(to);
          }
        });
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    silenced.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "tcp-proxy");
    thread.setDaemon(true);
    thread.start();
  }
}

package dev.idempotent.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** A loopback proxy that breaks the network between a client and its server on demand. */
public final class TcpProxy implements AutoCloseable {
  private final String targetHost;
  private final int targetPort;
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean loseNextReply = new AtomicBoolean();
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

  public void resume() {
    refusing = false;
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
      inBackground(() -> copy(client, server, new AtomicBoolean()));
      inBackground(() -> copy(server, client, loseNextReply));
    } catch (IOException serverDown) {
      drop(client);
    }
  }

  private void copy(Socket from, Socket to, AtomicBoolean lose) {
    byte[] buffer = new byte[16_384];
    try {
      to.setTcpNoDelay(true);
      int length = from.getInputStream().read(buffer);
      while (length >= 0 && !lose.getAndSet(false)) {
        to.getOutputStream().write(buffer, 0, length);
        length = from.getInputStream().read(buffer);
      }
    } catch (IOException dropped) {
      // One side is gone, so the other goes too.
    }
    drop(from);
    drop(to);
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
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

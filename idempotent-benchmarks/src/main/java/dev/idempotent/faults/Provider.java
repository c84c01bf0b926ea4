package dev.idempotent.faults;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.TcpProxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands in for a card provider: it charges once for each key, and never forgets one. */
final class Provider implements AutoCloseable {

  private final Map<String, Charge> byKey = new ConcurrentHashMap<>();
  private final Set<Long> charged = ConcurrentHashMap.newKeySet();
  private final AtomicInteger numbers = new AtomicInteger();
  private final HttpServer server;

  final TcpProxy proxy;

  Provider() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 200);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    server.createContext("/", this::charge);
    server.start();
    proxy = TcpProxy.to(Ports.HOST, server.getAddress().getPort());
  }

  boolean hasCharged(long payment) {
    return charged.contains(payment);
  }

  List<Charge> ledger() {
    return List.copyOf(byKey.values());
  }

  private void charge(HttpExchange exchange) throws IOException {
    try (exchange) {
      long payment = Long.parseLong(exchange.getRequestURI().getPath().substring(1));
      Charge charge =
          byKey.computeIfAbsent(
              exchange.getRequestHeaders().getFirst("Idempotency-Key"),
              key -> new Charge(numbers.incrementAndGet(), payment));
      charged.add(charge.payment);
      exchange.getResponseHeaders().set("Charge", String.valueOf(charge.number));
      exchange.sendResponseHeaders(204, -1);
    }
  }

  @Override
  public void close() {
    proxy.close();
    server.stop(0);
  }

  /** A line of the provider's ledger. */
  record Charge(int number, long payment) {}
}

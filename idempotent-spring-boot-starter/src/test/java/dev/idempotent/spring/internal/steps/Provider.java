package dev.idempotent.spring.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A payment provider that honours keys, and keeps a ledger of what it has charged. */
final class Provider implements AutoCloseable {
  private final Map<String, String> chargeByKey = new ConcurrentHashMap<>();
  private final Queue<String> ledger = new ConcurrentLinkedQueue<>();
  private final HttpServer server;

  Provider() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 512);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    server.createContext("/charges", this::charge);
    server.start();
  }

  private void charge(HttpExchange exchange) throws IOException {
    String payment = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    String charge =
        chargeByKey.computeIfAbsent(
            exchange.getRequestHeaders().getFirst("Idempotency-Key"),
            key -> {
              ledger.add(payment);
              return "ch_" + UUID.randomUUID();
            });
    exchange.getResponseHeaders().set("Charge-Id", charge);
    exchange.sendResponseHeaders(204, -1);
    exchange.close();
  }

  String property() {
    return "provider.url=http://127.0.0.1:" + server.getAddress().getPort();
  }

  long chargesOf(String payment) {
    return ledger.stream().filter(payment::equals).count();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}

package dev.idempotent.spring.endings;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes to connections that the other side has dropped. */
final class BrokenPipe {

  private static final byte[] CHUNK = new byte[64 * 1024];

  /** Far more than socket buffers hold, and than a stored response may be. */
  private static final int CHUNKS = 1024;

  private BrokenPipe() {}

  static void writeMuchTo(OutputStream out) throws IOException {
    for (int i = 0; i < CHUNKS; i++) {
      out.write(CHUNK);
    }
  }

  static Mono<Void> writeMuchTo(ServerHttpResponse response) {
    return response.writeWith(Flux.range(0, CHUNKS).map(i -> response.bufferFactory().wrap(CHUNK)));
  }

  /** Fails as a call to another service does when that service drops the connection. */
  static void callAProviderThatHangsUp() throws IOException {
    try (ServerSocket provider = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(provider.getInetAddress(), provider.getLocalPort())) {
      provider.accept().close();
      writeMuchTo(client.getOutputStream());
    }
  }
}

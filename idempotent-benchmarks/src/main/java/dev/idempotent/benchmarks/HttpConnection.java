package dev.idempotent.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;

/**
 * A bare HTTP client. A real one would take much of the CPU, and so make all servers look alike.
 */
final class HttpConnection implements Closeable {

  private static final String LENGTH = "Content-Length: ";

  private final Socket socket;
  private final InputStream in;

  HttpConnection(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(30_000);
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** Reads the whole response, and fails unless it is a 200 that is no replay. */
  void post(String path, String header, String json) throws IOException {
    String request =
        "POST "
            + path
            + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            + header
            + "\r\n"
            + LENGTH
            + json.length()
            + "\r\n\r\n"
            + json;
    socket.getOutputStream().write(request.getBytes(ISO_8859_1));
    String status = line();
    if (!status.startsWith("HTTP/1.1 200")) {
      throw new IOException(path + " answered " + status);
    }
    int length = -1;
    for (String line = line(); !line.isEmpty(); line = line()) {
      if (line.startsWith(LENGTH)) {
        length = Integer.parseInt(line.substring(LENGTH.length()));
      } else if (line.startsWith("Idempotent-Replayed")) {
        throw new IOException(path + " replayed a fresh key");
      }
    }
    if (length >= 0) {
      in.skipNBytes(length);
      return;
    }
    do {
      length = Integer.parseInt(line(), 16);
      in.skipNBytes(length + 2L);
    } while (length > 0);
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder(40);
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("The server has closed the connection");
      } else if (next != '\r') {
        line.append((char) next);
      }
    }
    return line.toString();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}

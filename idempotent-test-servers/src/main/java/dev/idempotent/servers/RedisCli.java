package dev.idempotent.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.StringJoiner;

/** Sends commands to Redis and words the reply as redis-cli does in a pipe, with no process. */
final class RedisCli {
  private RedisCli() {}

  /** The reply to the last of the commands, which share a new connection. */
  static String send(int port, List<List<String>> commands) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(60_000);
      InputStream in = new BufferedInputStream(socket.getInputStream());
      String reply = "";
      for (List<String> command : commands) {
        StringBuilder request = new StringBuilder("*" + command.size() + "\r\n");
        for (String word : command) {
          request.append("$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n");
        }
        socket.getOutputStream().write(request.toString().getBytes(UTF_8));
        reply = reply(in);
      }
      return reply;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String reply(InputStream in) throws IOException {
    int type = in.read();
    String head = line(in);
    if (type == '*') {
      StringJoiner elements = new StringJoiner("\n");
      for (int left = Integer.parseInt(head); left > 0; left--) {
        elements.add(reply(in));
      }
      return elements.toString();
    }
    if (type != '$') {
      return head;
    }
    int length = Integer.parseInt(head);
    return length < 0 ? "" : new String(in.readNBytes(length + 2), 0, length, UTF_8);
  }

  private static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("Redis closed the connection");
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }
}

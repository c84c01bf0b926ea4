package dev.idempotent.spring.internal.http;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A response, as it is kept for retries.
 *
 * @param headers those of {@link HandlerHeaders}
 * @param lateDigest the {@link BodyDigest} of a request body that was too long to be read before
 *     the claim, else empty
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies can be large, so they are not copied.
record StoredResponse(
    Kind kind, int status, Map<String, List<String>> headers, byte[] body, String lateDigest) {

  private static final int VERSION = '1';

  /** Creates a response that the application wrote itself, to a request that was read whole. */
  StoredResponse(int status, Map<String, List<String>> headers, byte[] body) {
    this(Kind.WRITTEN, status, headers, body, "");
  }

  /** Returns a copy with this {@link #lateDigest()}. */
  StoredResponse withLateDigest(String digest) {
    return new StoredResponse(kind, status, headers, body, digest);
  }

  StoredResponse withHeader(String name, String value) {
    Map<String, List<String>> more = new LinkedHashMap<>(headers);
    more.put(name, List.of(value));
    return new StoredResponse(kind, status, more, body, lateDigest);
  }

  byte[] toBytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(body.length + 256);
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeByte(VERSION);
    out.writeUTF(kind.name());
    out.writeShort(status);
    out.writeUTF(lateDigest);
    out.writeShort(headers.size());
    for (Map.Entry<String, List<String>> header : headers.entrySet()) {
      out.writeUTF(header.getKey());
      out.writeShort(header.getValue().size());
      for (String value : header.getValue()) {
        out.writeUTF(Objects.toString(value, ""));
      }
    }
    out.write(body);
    return bytes.toByteArray();
  }

  static StoredResponse parse(byte[] stored) throws IOException {
    ByteArrayInputStream bytes = new ByteArrayInputStream(stored);
    DataInputStream in = new DataInputStream(bytes);
    if (in.readByte() != VERSION) {
      throw new IOException("The response was stored in the format of a later release");
    }
    Kind kind = Kind.valueOf(in.readUTF());
    int status = in.readUnsignedShort();
    String lateDigest = in.readUTF();
    Map<String, List<String>> headers = new LinkedHashMap<>();
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      String name = in.readUTF();
      String[] values = new String[in.readUnsignedShort()];
      for (int i = 0; i < values.length; i++) {
        values[i] = in.readUTF();
      }
      headers.put(name, List.of(values));
    }
    // Read through the wrapper, even an empty body would take a buffer of 8 KB.
    return new StoredResponse(kind, status, headers, bytes.readAllBytes(), lateDigest);
  }

  /** Who makes the response. The names are stored. */
  enum Kind {
    /** The application. */
    WRITTEN,
    /** The server, which redirects to the {@code Location} header after resolving it. */
    REDIRECT,
    /** The server, which shows its error page. The body is the message, in UTF-8. */
    ERROR
  }
}

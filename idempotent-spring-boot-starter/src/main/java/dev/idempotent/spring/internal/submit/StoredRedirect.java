package dev.idempotent.spring.internal.submit;

import dev.idempotent.internal.guard.Replay;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A form's redirect, as it is kept for a second submit. docs/architecture.md describes the bytes.
 *
 * @param flash the flash attributes that {@link #canKeep} allows
 */
record StoredRedirect(int status, String location, Map<String, Object> flash) {

  private static final char VERSION = '1';

  /** Returns whether the value can be made again without the name of a class. */
  static boolean canKeep(@Nullable Object value) {
    return value instanceof String
        || value instanceof Boolean
        || value instanceof Integer
        || value instanceof Long
        || (value instanceof List<?> list && list.stream().allMatch(StoredRedirect::canKeep));
  }

  /** Keeps redirects of at most {@code limit} bytes. */
  record Codec(long limit) implements Replay.Codec {

    @Override
    public byte @Nullable [] encode(@Nullable Object result) throws IOException {
      if (!(result instanceof StoredRedirect redirect)) {
        return null;
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(bytes);
      out.writeByte(VERSION);
      out.writeShort(redirect.status);
      out.writeUTF(redirect.location);
      out.writeInt(redirect.flash.size());
      for (Map.Entry<String, Object> attribute : redirect.flash.entrySet()) {
        out.writeUTF(attribute.getKey());
        write(attribute.getValue(), out);
      }
      return bytes.size() <= limit ? bytes.toByteArray() : null;
    }

    @Override
    public StoredRedirect decode(byte[] stored) throws IOException {
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored));
      if (in.readByte() != VERSION) {
        throw new IOException("The redirect was stored by a later release");
      }
      int status = in.readShort();
      String location = in.readUTF();
      Map<String, Object> flash = new LinkedHashMap<>();
      for (int left = in.readInt(); left > 0; left--) {
        flash.put(in.readUTF(), read(in));
      }
      return new StoredRedirect(status, location, flash);
    }

    private static void write(Object value, DataOutputStream out) throws IOException {
      if (value instanceof List<?> list) {
        out.writeByte('L');
        out.writeInt(list.size());
        for (Object member : list) {
          write(member, out);
        }
      } else {
        out.writeByte(
            value instanceof Boolean
                ? 'B'
                : value instanceof Integer ? 'I' : value instanceof Long ? 'J' : 'T');
        out.writeUTF(value.toString());
      }
    }

    private static Object read(DataInputStream in) throws IOException {
      return switch (in.readByte()) {
        case 'T' -> in.readUTF();
        case 'B' -> Boolean.valueOf(in.readUTF());
        case 'I' -> Integer.valueOf(in.readUTF());
        case 'J' -> Long.valueOf(in.readUTF());
        case 'L' -> {
          List<Object> list = new ArrayList<>();
          for (int left = in.readInt(); left > 0; left--) {
            list.add(read(in));
          }
          yield list;
        }
        default -> throw new IOException("A flash attribute is of an unknown kind");
      };
    }
  }
}

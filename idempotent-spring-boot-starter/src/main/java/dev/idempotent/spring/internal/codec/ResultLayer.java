package dev.idempotent.spring.internal.codec;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads one layer of a declared type, such as the {@code Optional} around a value. It is
 * stored as {@code N} for null, or as its tag and its content.
 */
interface ResultLayer {

  char NULL = 'N';

  /** Writes the tag, and what follows it. */
  void writeContent(Object value, DataOutputStream out) throws IOException;

  @Nullable Object readContent(int tag, DataInputStream in) throws IOException;

  default void write(@Nullable Object value, DataOutputStream out) throws IOException {
    if (value == null) {
      out.write(NULL);
    } else {
      writeContent(value, out);
    }
  }

  default @Nullable Object read(DataInputStream in) throws IOException {
    int tag = in.read();
    return tag == NULL ? null : readContent(tag, in);
  }

  static void expect(char expected, int tag) throws IOException {
    if (tag != expected) {
      throw otherType();
    }
  }

  static IOException otherType() {
    return new IOException("The result was stored for another return type");
  }

  /** The result of a void method. */
  record Nothing() implements ResultLayer {
    @Override
    public void writeContent(Object value, DataOutputStream out) throws IOException {
      out.write(NULL);
    }

    @Override
    public @Nullable Object readContent(int tag, DataInputStream in) throws IOException {
      expect(NULL, tag);
      return null;
    }
  }

  /** An {@code Optional}: {@code O}, then what it holds or null. */
  record Maybe(ResultLayer content) implements ResultLayer {
    @Override
    public void writeContent(Object value, DataOutputStream out) throws IOException {
      out.write('O');
      content.write(((Optional<?>) value).orElse(null), out);
    }

    @Override
    public Object readContent(int tag, DataInputStream in) throws IOException {
      expect('O', tag);
      return Optional.ofNullable(content.read(in));
    }
  }
}

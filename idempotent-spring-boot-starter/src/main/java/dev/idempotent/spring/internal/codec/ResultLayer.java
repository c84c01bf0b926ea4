package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.ResultCodec;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads one layer of a declared type, such as the {@code Optional} around a value. It is
 * stored as {@code N} for null, or as its tag and its content.
 */
record ResultLayer(char tag, Writer writer, Reader reader) {

  private static final char NULL = 'N';

  /** The result of a void method. */
  static final ResultLayer NOTHING = new ResultLayer(NULL, (value, out) -> {}, in -> null);

  /** An {@code Optional}: {@code O}, then what it holds or null. */
  static ResultLayer optional(ResultLayer content) {
    return new ResultLayer(
        'O',
        (value, out) -> content.write(((Optional<?>) value).orElse(null), out),
        in -> Optional.ofNullable(content.read(in)));
  }

  /** Anything else: {@code V}, then the codec's bytes up to the end. */
  static ResultLayer value(ResultCodec codec, Type type) {
    return new ResultLayer(
        'V',
        (value, out) -> out.write(codec.encode(value, type)),
        // The stream reads an array, and readAllBytes would take 8 KB for each result.
        in -> codec.decode(in.readNBytes(in.available()), type));
  }

  void write(@Nullable Object value, DataOutputStream out) throws IOException {
    out.write(value == null ? NULL : tag);
    if (value != null) {
      writer.write(value, out);
    }
  }

  @Nullable Object read(DataInputStream in) throws IOException {
    int stored = in.read();
    if (stored != NULL && stored != tag) {
      throw new IOException("The result was stored for another return type");
    }
    return stored == NULL ? null : reader.read(in);
  }

  interface Writer {
    void write(Object value, DataOutputStream out) throws IOException;
  }

  interface Reader {
    @Nullable Object read(DataInputStream in) throws IOException;
  }
}

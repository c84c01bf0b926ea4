package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.ResultCodec;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One layer of a declared type, stored as {@code N} for null, or as its tag and its content. */
interface ResultLayer {

  char NULL = 'N';

  char tag();

  void write(Object value, DataOutputStream out) throws IOException;

  @Nullable Object read(DataInputStream in) throws IOException;

  default void writeNullable(@Nullable Object value, DataOutputStream out) throws IOException {
    out.write(value == null ? NULL : tag());
    if (value != null) {
      write(value, out);
    }
  }

  default @Nullable Object readNullable(DataInputStream in) throws IOException {
    int stored = in.read();
    if (stored != NULL && stored != tag()) {
      throw new IOException("The result was stored for another return type");
    }
    return stored == NULL ? null : read(in);
  }

  /** The result of a void method. */
  record Nothing() implements ResultLayer {
    @Override
    public char tag() {
      return NULL;
    }

    @Override
    public void write(Object value, DataOutputStream out) {}

    @Override
    public @Nullable Object read(DataInputStream in) {
      return null;
    }
  }

  /** An {@code Optional}: {@code O}, then what it holds or null. */
  record Maybe(ResultLayer content) implements ResultLayer {
    @Override
    public char tag() {
      return 'O';
    }

    @Override
    public void write(Object value, DataOutputStream out) throws IOException {
      content.writeNullable(((Optional<?>) value).orElse(null), out);
    }

    @Override
    public Object read(DataInputStream in) throws IOException {
      return Optional.ofNullable(content.readNullable(in));
    }
  }

  /** Anything else: {@code V}, then the codec's bytes up to the end. */
  record Value(ResultCodec codec, Type type) implements ResultLayer {
    @Override
    public char tag() {
      return 'V';
    }

    @Override
    public void write(Object value, DataOutputStream out) throws IOException {
      out.write(codec.encode(value, type));
    }

    @Override
    public @Nullable Object read(DataInputStream in) throws IOException {
      // The stream reads an array, and readAllBytes would take 8 KB for each result.
      return codec.decode(in.readNBytes(in.available()), type);
    }
  }
}

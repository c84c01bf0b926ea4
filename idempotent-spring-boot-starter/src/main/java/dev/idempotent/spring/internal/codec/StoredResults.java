package dev.idempotent.spring.internal.codec;

import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.ResultCodec;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.function.SingletonSupplier;

/**
 * Makes, at start-up, the codec with which a {@code REPLAY} method's results are stored and read
 * back. A stored result is the format's version, {@code 1}, and then its {@link ResultLayer}.
 */
public final class StoredResults {

  private static final char VERSION = '1';

  private final Supplier<ResultCodec> codec;
  private final int maxBytes;

  /** Uses the application's {@link ResultCodec}, else its Jackson, once a method needs one. */
  public StoredResults(BeanFactory beans, int maxBytes) {
    this.maxBytes = maxBytes;
    this.codec =
        SingletonSupplier.of(
            () ->
                beans
                    .getBeanProvider(ResultCodec.class)
                    .getIfAvailable(() -> JsonCodec.of(beans, maxBytes)));
  }

  /**
   * Returns the codec for a declared type; an {@link IllegalArgumentException} refuses the type.
   */
  public Replay.Codec of(ResolvableType resultType) {
    return new Versioned(layer(resultType), maxBytes);
  }

  private ResultLayer layer(ResolvableType declared) {
    Class<?> type = declared.toClass();
    if (type == void.class || type == Void.class) {
      return ResultLayer.NOTHING;
    } else if (type == Optional.class) {
      return ResultLayer.optional(layer(declared.getGeneric()));
    } else if (type.getName().equals("org.springframework.http.ResponseEntity")) {
      return new ResponseEntityLayer(layer(declared.getGeneric())).layer();
    }
    ResultCodec values = codec.get();
    DeclaredTypes types =
        new DeclaredTypes(
            part -> values instanceof JsonCodec json ? json.whyUnreadable(part) : null);
    return ResultLayer.value(values, types.resolve(declared));
  }

  private record Versioned(ResultLayer layer, int maxBytes) implements Replay.Codec {

    @Override
    public byte @Nullable [] encode(@Nullable Object result) throws IOException {
      try {
        BoundedBuffer buffer = new BoundedBuffer(maxBytes);
        buffer.write(VERSION);
        layer.write(result, new DataOutputStream(buffer));
        return buffer.toByteArray();
      } catch (BoundedBuffer.Overflow tooLarge) {
        return null;
      }
    }

    @Override
    public @Nullable Object decode(byte[] stored) throws IOException {
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored));
      if (in.read() != VERSION) {
        throw new IOException("The result was stored in a later version's format");
      }
      return layer.read(in);
    }
  }
}

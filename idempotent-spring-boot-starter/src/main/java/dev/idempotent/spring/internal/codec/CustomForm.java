package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.ResultCodec;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Stores results with the application's {@link ResultCodec}. Nothing can be proven about it, so
 * each result is read back. There is no other form to fall back on, since the codec may encrypt.
 */
record CustomForm(ResultCodec codec, Type type, ResultClasses classes, LossLog log)
    implements ValueLayer.Forms {

  @Override
  public ValueLayer.Stored write(Object value) throws IOException {
    byte[] bytes = codec.encode(value, type);
    Loss loss = null;
    try {
      // A clone, since a codec may decrypt in place.
      loss = Comparison.of(classes, value, codec.decode(bytes.clone(), type));
    } catch (IOException | RuntimeException failure) {
      // Still stored: a failure is no wrong value, and a later attempt to read may succeed.
      log.report(new Loss("cannot be read back by " + codec.getClass().getName(), failure));
    }
    if (loss != null) {
      throw loss;
    }
    return new ValueLayer.Stored(ValueLayer.CODEC, bytes);
  }

  @Override
  public @Nullable Object read(ValueLayer.Stored stored) throws IOException {
    return codec.decode(stored.codecBytes(), type);
  }
}

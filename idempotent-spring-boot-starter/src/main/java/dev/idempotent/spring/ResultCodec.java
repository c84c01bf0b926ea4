package dev.idempotent.spring;

import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Keeps results for {@code onDuplicate = REPLAY}. A bean of this type replaces JSON by Jackson.
 *
 * <p>Each value is decoded again as soon as it is encoded. If the copy differs, nothing is stored
 * and a retry gets {@code result_unavailable}.
 */
public interface ResultCodec {

  /** Returns the stored form of a value of the declared type. */
  byte[] encode(Object value, Type type) throws IOException;

  /**
   * Returns the value again. The class to create must come from {@code type}, not from the bytes.
   */
  @Nullable Object decode(byte[] stored, Type type) throws IOException;
}

package dev.idempotent.spring.internal.codec;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The value inside all other layers: the tag of its form, then that form's bytes up to the end. */
record ValueLayer(Forms forms) implements ResultLayer {

  /** The tag of what a {@code ResultCodec} wrote. */
  static final char CODEC = 'V';

  @Override
  public void writeContent(Object value, DataOutputStream out) throws IOException {
    Stored stored = forms.write(value);
    out.write(stored.tag);
    out.write(stored.bytes);
  }

  @Override
  public @Nullable Object readContent(int tag, DataInputStream in) throws IOException {
    // The stream reads an array, and readAllBytes would take 8 KB for each result.
    return forms.read(new Stored(tag, in.readNBytes(in.available())));
  }

  /** The ways in which a value can be stored. Both methods throw a {@link Loss} to refuse it. */
  interface Forms {
    Stored write(Object value) throws IOException;

    @Nullable Object read(Stored stored) throws IOException;
  }

  @SuppressWarnings("ArrayRecordComponent") // Passed on, never compared.
  record Stored(int tag, byte[] bytes) {

    byte[] codecBytes() throws IOException {
      ResultLayer.expect(CODEC, tag);
      return bytes;
    }
  }
}

package dev.idempotent.spring.internal.codec;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Stops whoever writes to it as soon as a result is too large to keep. */
final class BoundedBuffer extends OutputStream {

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
  private final int maxBytes;
  private boolean overflowed;

  BoundedBuffer(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  @Override
  public void write(int oneByte) throws Overflow {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] source, int offset, int length) throws Overflow {
    overflowed |= length > maxBytes - bytes.size();
    refuseOverflow();
    bytes.write(source, offset, length);
  }

  /** Throws if the limit was passed, since a writer may have wrapped or swallowed that error. */
  void refuseOverflow() throws Overflow {
    if (overflowed) {
      throw new Overflow();
    }
  }

  byte[] toByteArray() throws Overflow {
    refuseOverflow();
    return bytes.toByteArray();
  }

  static final class Overflow extends IOException {
    private static final long serialVersionUID = 1L;
  }
}

package dev.idempotent.spring.internal.http;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;

/** Encodes at once, so that no characters wait where a reset or a recording would miss them. */
final class UnbufferedWriter extends Writer {

  private final OutputStream target;
  private final ByteArrayOutputStream encoded = new ByteArrayOutputStream();
  private final Writer encoder;

  UnbufferedWriter(OutputStream target, String encoding) throws IOException {
    this.target = target;
    this.encoder = new OutputStreamWriter(encoded, encoding);
  }

  @Override
  public void write(char[] text, int offset, int length) throws IOException {
    encoded.reset();
    encoder.write(text, offset, length);
    encoder.flush();
    encoded.writeTo(target);
  }

  @Override
  public void flush() throws IOException {
    target.flush();
  }

  @Override
  public void close() throws IOException {
    target.close();
  }
}

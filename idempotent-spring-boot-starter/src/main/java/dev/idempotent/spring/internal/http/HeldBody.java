package dev.idempotent.spring.internal.http;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * Keeps a copy of a response's body, and keeps the client from seeing its end until {@link
 * #release}. All of it is held back, unless it outgrows the limit or is a stream that is flushed:
 * from then on only the last byte is.
 */
final class HeldBody extends ServletOutputStream {

  private static final int NO_BYTE = -1;

  private final HttpServletResponse target;
  private final long limit;
  private final Runnable beforeSending;

  /** A handler's own thread may write while the request's thread releases. */
  private final Lock lock = new ReentrantLock();

  private volatile @Nullable ByteArrayOutputStream copy = new ByteArrayOutputStream();
  private int last = NO_BYTE;
  private volatile boolean streaming;
  private volatile boolean sending;
  private volatile boolean released;
  private boolean dropped;

  HeldBody(HttpServletResponse target, long limit, Runnable beforeSending) {
    this.target = target;
    this.limit = limit;
    this.beforeSending = beforeSending;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    lock.lock();
    try {
      keepOrSend(bytes, offset, length);
    } finally {
      lock.unlock();
    }
  }

  private void keepOrSend(byte[] bytes, int offset, int length) throws IOException {
    if (dropped) {
      return;
    }
    ByteArrayOutputStream kept = copy;
    if (kept != null && length <= limit - kept.size()) {
      kept.write(bytes, offset, length);
    } else {
      startSending();
      copy = null;
    }
    if (sending) {
      send(bytes, offset, length);
    }
  }

  @Override
  public void flush() throws IOException {
    // Flushing the headers of a response without a body would let the client see its end.
    boolean bodiless = target.getStatus() == 204 || target.getStatus() == 304;
    if (released || (streaming && !bodiless)) {
      lock.lock();
      try {
        startSending();
        if (!target.containsHeader(HttpHeaders.CONTENT_LENGTH)) {
          sendLast();
        }
        target.flushBuffer();
      } finally {
        lock.unlock();
      }
    }
  }

  @Override
  public void close() throws IOException {
    flush();
  }

  /** Says whether a flush is meant for the client, as it is while the request is asynchronous. */
  void setStreaming(boolean value) {
    streaming = value;
  }

  /** Sends the rest. Later writes pass straight through. */
  void release() throws IOException {
    lock.lock();
    try {
      released = true;
      startSending();
      sendLast();
    } finally {
      lock.unlock();
    }
  }

  /** Forgets what was written; with {@code forGood}, what will be written too. */
  void clear(boolean forGood) {
    lock.lock();
    try {
      copy = new ByteArrayOutputStream();
      last = NO_BYTE;
      sending = released;
      dropped = forGood;
    } finally {
      lock.unlock();
    }
  }

  boolean isSending() {
    return sending;
  }

  boolean isReleased() {
    return released;
  }

  /** Returns the body, or null if it outgrew the limit. */
  byte @Nullable [] bytes() {
    ByteArrayOutputStream kept = copy;
    return kept == null ? null : kept.toByteArray();
  }

  private void startSending() throws IOException {
    if (!sending) {
      beforeSending.run();
      sending = true;
      byte[] held = bytes();
      if (held != null) {
        send(held, 0, held.length);
      }
    }
  }

  private void send(byte[] bytes, int offset, int length) throws IOException {
    if (length > 0) {
      sendLast();
      target.getOutputStream().write(bytes, offset, released ? length : length - 1);
      last = released ? NO_BYTE : bytes[offset + length - 1] & 0xff;
    }
  }

  private void sendLast() throws IOException {
    int held = last;
    if (held != NO_BYTE) {
      last = NO_BYTE;
      target.getOutputStream().write(held);
    }
  }

  @Override
  public boolean isReady() {
    return targetStream().isReady();
  }

  @Override
  public void setWriteListener(WriteListener listener) {
    targetStream().setWriteListener(listener);
  }

  private ServletOutputStream targetStream() {
    try {
      return target.getOutputStream();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}

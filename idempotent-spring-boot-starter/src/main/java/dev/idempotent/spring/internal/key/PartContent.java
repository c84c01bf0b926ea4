package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.Hash;
import java.security.MessageDigest;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.codec.multipart.Part;

/** Reads an upload on WebFlux, where keys are made on a thread that may block. */
final class PartContent {

  private PartContent() {}

  /** Moves no read position, since the handler gets the very same chunks. */
  static byte[] digest(Object part) {
    MessageDigest digest = Hash.digest();
    for (DataBuffer chunk : ((Part) part).content().toIterable()) {
      try (DataBuffer.ByteBufferIterator bytes = chunk.readableByteBuffers()) {
        bytes.forEachRemaining(digest::update);
      } finally {
        DataBufferUtils.release(chunk);
      }
    }
    return digest.digest();
  }
}

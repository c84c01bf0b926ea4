package dev.idempotent.spring.internal.key;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Hash;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.DigestException;
import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the values of a fingerprint as they come. Stored keys depend on its bytes, so they never
 * change.
 *
 * <p>Each value is a tag and a length, then its bytes. A container's bytes are the hash of its
 * members, which lets sets be sorted and an object that is referred to twice be read once.
 *
 * <p>The members of all open containers lie in one buffer, the innermost last. Those of a sequence
 * go to a digest when there are enough, so only what must be sorted takes room.
 */
final class Encoder {

  private static final int MAX_HELD_MEGABYTES = 64;

  private static final int MAX_HELD = MAX_HELD_MEGABYTES << 20;
  private static final int HEADER = 1 + Integer.BYTES;
  private static final int HASH = 32;
  private static final int CHUNK = 1024;
  private static final int GONE = -1;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  /** Serves each container that is hashed in one go, as most are. */
  private @Nullable MessageDigest shared;

  private byte[] buffer = new byte[256];
  private int end;
  private int lastValue = GONE;
  private long written;
  private Level level = new Level(null);
  private int[] order = {};
  private int[] scratch = {};

  /** An open container. The next one at its depth uses it again. */
  private static final class Level {
    final @Nullable Level outer;
    @Nullable Level inner;
    @Nullable MessageDigest begun;
    int start;
    boolean sorted;

    Level(@Nullable Level outer) {
      this.outer = outer;
    }
  }

  /** Returns the bytes of a short text, for {@link #encoded}. */
  static byte[] encode(String name) {
    byte[] text = Hash.bytes(name);
    byte[] value = new byte[HEADER + text.length];
    value[0] = 't';
    INTS.set(value, 1, text.length);
    System.arraycopy(text, 0, value, HEADER, text.length);
    return value;
  }

  void absent() {
    header('0', 0, 0);
  }

  void bytes(char tag, byte[] bytes) {
    header(tag, bytes.length, bytes.length);
    System.arraycopy(bytes, 0, buffer, end, bytes.length);
    end += bytes.length;
  }

  /** Adds a value from {@link #encode} or {@link #lastValue}. */
  void encoded(byte[] value) {
    reserve(value.length);
    lastValue = end;
    System.arraycopy(value, 0, buffer, end, value.length);
    end += value.length;
  }

  void text(char tag, String text) {
    int length = text.length();
    int to = Math.min(length, CHUNK);
    header(tag, 2 * length, 2 * to);
    characters(text, 0, to);
    for (int from = to; from < length; from = to) {
      to = Math.min(length, from + CHUNK);
      reserve(2 * (to - from));
      characters(text, from, to);
    }
  }

  private void characters(String text, int from, int to) {
    byte[] target = buffer;
    int at = end;
    for (int i = from; i < to; i++, at += 2) {
      char each = text.charAt(i);
      target[at] = (byte) (each >> 8);
      target[at + 1] = (byte) each;
    }
    end = at;
  }

  /** Adds the number's decimal text, without making a string of it. */
  void number(long number) {
    if (number < 0) {
      text('n', Long.toString(number));
      return;
    }
    int length = 2;
    for (long rest = number; rest >= 10; rest /= 10) {
      length += 2;
    }
    header('n', length, length);
    long rest = number;
    for (int at = end + length - 2; at >= end; at -= 2, rest /= 10) {
      buffer[at] = 0;
      buffer[at + 1] = (byte) ('0' + rest % 10);
    }
    end += length;
  }

  /** Opens a container whose members count in their order. */
  void open() {
    open(false);
  }

  /** Opens a container whose members count in any order. */
  void openUnordered() {
    open(true);
  }

  private void open(boolean sorted) {
    // Room for the hash that will take the members' place, and for a wrapper around it.
    reserve(2 * HEADER + HASH);
    if (level.inner == null) {
      level.inner = new Level(level);
    }
    level = level.inner;
    level.start = end;
    level.sorted = sorted;
  }

  /** Puts the innermost container's hash in place of its members. */
  void close(char tag) {
    MessageDigest digest = digestOfMembers();
    leave();
    putHash(tag, digest);
  }

  /** Does what {@code close('l')} and {@code wrap('o')} would. */
  void closeObject() {
    MessageDigest digest = digestOfMembers();
    leave();
    putHeader('o', HEADER + HASH);
    putHash('l', digest);
  }

  /**
   * Drops the innermost container, an unordered one, and returns whether two members were equal.
   */
  boolean dropAndFindRepeat() {
    boolean repeat = false;
    for (int i = sortMembers() - 1; i > 0; i--) {
      repeat |= !isBefore(order[i - 1], order[i]);
    }
    leave();
    return repeat;
  }

  private void leave() {
    end = level.start;
    level = requireNonNull(level.outer);
    lastValue = end;
  }

  private void putHash(char tag, MessageDigest digest) {
    putHeader(tag, HASH);
    try {
      end += digest.digest(buffer, end, HASH);
    } catch (DigestException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** Makes the last value, which is a container or a short text, the bytes of another. */
  void wrap(char tag) {
    int length = end - lastValue;
    grow(HEADER);
    System.arraycopy(buffer, lastValue, buffer, lastValue + HEADER, length);
    end = lastValue;
    putHeader(tag, length);
    end += length;
  }

  /** Returns a copy of the last value, or null if it was a text too long to keep. */
  byte @Nullable [] lastValue() {
    return lastValue == GONE ? null : Arrays.copyOfRange(buffer, lastValue, end);
  }

  /** Returns about how many bytes there have been so far. */
  long written() {
    return written;
  }

  /** Returns the fingerprint of the values outside any container. */
  String finish() {
    byte[] all = digestOfMembers().digest();
    end = 0;
    bytes('l', all);
    return Hash.text(digestOfMembers().digest());
  }

  private MessageDigest digestOfMembers() {
    if (shared == null) {
      shared = Hash.digest();
    }
    MessageDigest digest = level.begun == null ? shared : level.begun;
    level.begun = null;
    if (level.sorted) {
      int count = sortMembers();
      for (int i = 0; i < count; i++) {
        digest.update(buffer, order[i], after(order[i]) - order[i]);
      }
    } else {
      digest.update(buffer, level.start, end - level.start);
    }
    return digest;
  }

  /** Leaves the members' positions in {@link #order}, and returns their number. */
  private int sortMembers() {
    int count = 0;
    for (int at = level.start; at < end; at = after(at)) {
      if (count == order.length) {
        order = Arrays.copyOf(order, 2 * count + 8);
      }
      order[count++] = at;
    }
    if (scratch.length < count / 2) {
      scratch = new int[order.length / 2];
    }
    sort(0, count);
    return count;
  }

  /** A merge sort, since the JDK sorts by a comparator only what is an object. */
  private void sort(int from, int to) {
    int half = (to - from) / 2;
    if (half == 0) {
      return;
    }
    sort(from, from + half);
    sort(from + half, to);
    System.arraycopy(order, from, scratch, 0, half);
    for (int left = 0, right = from + half, at = from; left < half; at++) {
      order[at] =
          right < to && isBefore(order[right], scratch[left]) ? order[right++] : scratch[left++];
    }
  }

  private boolean isBefore(int one, int other) {
    return Arrays.compare(buffer, one, after(one), buffer, other, after(other)) < 0;
  }

  private int after(int value) {
    return value + HEADER + (int) INTS.get(buffer, value + 1);
  }

  private void header(char tag, int length, int room) {
    reserve(HEADER + room);
    lastValue = end;
    putHeader(tag, length);
  }

  private void putHeader(char tag, int length) {
    buffer[end] = (byte) tag;
    INTS.set(buffer, end + 1, length);
    end += HEADER;
  }

  private void reserve(int room) {
    written += room;
    if (end - level.start >= CHUNK || room > buffer.length - end) {
      makeRoom(room);
    }
  }

  private void makeRoom(int room) {
    if (end - level.start >= CHUNK && !level.sorted) {
      if (level.begun == null) {
        level.begun = Hash.digest();
      }
      level.begun.update(buffer, level.start, end - level.start);
      end = level.start;
      lastValue = GONE;
    }
    grow(room);
  }

  private void grow(int room) {
    if (room > buffer.length - end) {
      if (room > MAX_HELD - end) {
        throw UnusableKeyException.noFingerprint(
            "maps and sets would take more than " + MAX_HELD_MEGABYTES + " MB to sort");
      }
      buffer = Arrays.copyOf(buffer, Math.min(MAX_HELD, Math.max(end + room, 2 * buffer.length)));
    }
  }
}

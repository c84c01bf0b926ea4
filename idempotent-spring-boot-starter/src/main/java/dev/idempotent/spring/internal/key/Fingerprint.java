package dev.idempotent.spring.internal.key;

import dev.idempotent.NotInFingerprint;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.internal.guard.Hash;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.InputStreamSource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpEntity;
import org.springframework.http.codec.multipart.Part;
import org.springframework.util.ObjectUtils;

/**
 * A hash of a value's content that is the same on every JVM. Stored keys depend on it, so it
 * changes only where the {@link Reading} allows that.
 *
 * <p>Each value is a tag and a length, then its bytes. A container's bytes are the hash of its
 * members, which lets sets be sorted and an object that is referred to twice be read once.
 */
public final class Fingerprint {

  private static final int MAX_DEPTH = 200;

  /** Objects in a cycle are read anew on each path to them, so their number needs a limit. */
  private static final int MAX_IN_CYCLES = 200_000;

  private static final byte[] ABSENT = tagged('0', new byte[0]);

  private final IdentityHashMap<Object, byte[]> containers = new IdentityHashMap<>();
  private final IdentityHashMap<Object, Integer> depthsOnPath = new IdentityHashMap<>(4);
  private final Reading reading;
  private int shallowestReferredTo = MAX_DEPTH;
  private int inCycles;

  Fingerprint(Reading reading) {
    this.reading = reading;
  }

  /**
   * Returns the fingerprint of the values, in their order.
   *
   * @throws UnusableKeyException if one is too deep, or cannot be read without using it up
   */
  public static String of(@Nullable Object... values) {
    return new Reading(() -> Locale.ROOT, () -> null, false).fingerprint(values);
  }

  String hash(@Nullable Object[] values) {
    return Hash.text(Hash.digest().digest(sequence(Arrays.asList(values))));
  }

  /** Returns whether arguments of this type are the framework's, and so left out. */
  public static boolean skips(Class<?> type) {
    return ClassLayout.isFrameworkType(type);
  }

  private byte[] encode(@Nullable Object value) {
    if (value == null) {
      return ABSENT;
    }
    // The decimal text of some of these differs between JDKs.
    boolean binary = value instanceof Double || value instanceof Float;
    String text = binary ? Double.toHexString(((Number) value).doubleValue()) : Scalars.text(value);
    if (text != null) {
      return tagged(
          value instanceof Number ? 'n' : value instanceof Boolean ? 'b' : 't', Hash.bytes(text));
    }
    byte[] known = containers.get(value);
    return known != null ? known : visit(value);
  }

  /** A reference back to an object that is being read counts by how far back that is. */
  private byte[] visit(Object value) {
    int depth = depthsOnPath.size();
    Integer earlier = depthsOnPath.putIfAbsent(value, depth);
    if (earlier != null) {
      if (reading.isAsReleased()) {
        throw unusable("a " + value.getClass().getName() + " refers to itself");
      }
      shallowestReferredTo = Math.min(shallowestReferredTo, earlier);
      return tagged('^', new byte[] {(byte) (depth - earlier)});
    }
    if (depth >= MAX_DEPTH) {
      throw unusable("objects are nested more than " + MAX_DEPTH + " deep");
    }
    int outer = shallowestReferredTo;
    shallowestReferredTo = MAX_DEPTH;
    byte[] encoded = revised(value, ClassLayout.of(value.getClass()));
    depthsOnPath.remove(value);
    if (shallowestReferredTo >= depth) {
      containers.put(value, encoded);
    } else if (++inCycles > MAX_IN_CYCLES) {
      throw unusable("more than " + MAX_IN_CYCLES + " references lead back to other objects");
    }
    shallowestReferredTo = Math.min(outer, shallowestReferredTo);
    return encoded;
  }

  private byte[] revised(Object value, ClassLayout layout) {
    Object standIn = StandIns.of(value, layout.library());
    if (standIn != null && reading.revises(FormerKey.Kind.SAME)) {
      return tagged('i', encode(standIn));
    }
    byte[] encoded = container(value, layout);
    List<Object> more = List.of();
    if (layout.kind() == ClassLayout.Kind.CONTAINER) {
      more = layout.fields().isEmpty() ? more : List.of(members(value, layout));
    } else if (!reading.isComparing()) {
      more = StandIns.fileName(value, layout);
    }
    return !more.isEmpty() && reading.revises(FormerKey.Kind.SHARED)
        ? sequence(List.of(ByteBuffer.wrap(encoded), more))
        : encoded;
  }

  private byte[] container(Object value, ClassLayout layout) {
    if (layout.kind() == ClassLayout.Kind.SKIPPED) {
      return ABSENT;
    } else if (value instanceof Principal principal) {
      return encode(principal.getName());
    } else if (value instanceof Optional<?> optional) {
      return encode(optional.orElse(null));
    } else if (value instanceof byte[] bytes) {
      return tagged('x', Hash.digest().digest(bytes));
    } else if (value instanceof ByteBuffer buffer) {
      MessageDigest digest = Hash.digest();
      digest.update(buffer.duplicate());
      return tagged('x', digest.digest());
    } else if (value instanceof InputStreamSource source
        && !(value instanceof Resource once && once.isOpen())) {
      return content(source);
    } else if (value instanceof Map<?, ?> map) {
      return unordered(
          'm', map.entrySet(), entry -> sequence(Arrays.asList(entry.getKey(), entry.getValue())));
    } else if (value instanceof Set<?> set) {
      return unordered('s', set, this::encode);
    } else if (value instanceof Collection<?> collection) {
      return sequence(collection);
    } else if (value.getClass().isArray()) {
      return sequence(Arrays.asList(ObjectUtils.toObjectArray(value)));
    }
    return switch (layout.kind()) {
      case FIELDS -> fields(value, layout);
      case TEXT -> tagged('t', Hash.bytes(value.toString()));
      // A cast loads its class only when it runs, so these libraries stay optional.
      case SERVLET_PART -> content(() -> ((jakarta.servlet.http.Part) value).getInputStream());
      case REACTIVE_PART -> chunks(((Part) value).content().toIterable());
      case ENTITY -> body(((HttpEntity<?>) value).getBody());
      default -> throw unusable("the content of a " + layout.name() + " cannot be read");
    };
  }

  private byte[] fields(Object value, ClassLayout layout) {
    List<Object> members = members(value, layout);
    members.add(0, layout.name());
    return tagged('o', sequence(members));
  }

  /** Returns each field's name and then its value. */
  private List<Object> members(Object value, ClassLayout layout) {
    List<Object> members = new ArrayList<>();
    for (Field field : layout.fields()) {
      Object member = ClassLayout.read(field, value);
      // Without the defaults, adding an optional field to a class changes no fingerprint.
      if (member != null && !isPrimitiveDefault(field, member) && !isLeftOut(field, layout)) {
        members.add(field.getName());
        members.add(member);
      }
    }
    return members;
  }

  private boolean isLeftOut(Field field, ClassLayout layout) {
    return field.isAnnotationPresent(NotInFingerprint.class)
        // Kotlin's "by lazy" holds a function until it is first read, and only what is derived.
        || (field.getType().getName().equals("kotlin.Lazy") && reading.revises(FormerKey.Kind.SAME))
        || (layout.stamps().contains(field) && reading.leavesOutStamp(field));
  }

  private static boolean isPrimitiveDefault(Field field, Object value) {
    return field.getType().isPrimitive()
        && (value.equals(false) || (value instanceof Number number && number.doubleValue() == 0));
  }

  private byte[] body(@Nullable Object body) {
    return body instanceof InputStream stream ? content(() -> stream) : encode(body);
  }

  private byte[] sequence(Collection<?> members) {
    MessageDigest digest = Hash.digest();
    for (Object member : members) {
      digest.update(encode(member));
    }
    return tagged('l', digest.digest());
  }

  private static <T> byte[] unordered(char tag, Set<T> members, Function<T, byte[]> encoder) {
    List<byte[]> encoded = new ArrayList<>(members.size());
    for (T member : members) {
      encoded.add(encoder.apply(member));
    }
    encoded.sort(Arrays::compare);
    MessageDigest digest = Hash.digest();
    encoded.forEach(digest::update);
    return tagged(tag, digest.digest());
  }

  private static byte[] content(InputStreamSource source) {
    MessageDigest digest = Hash.digest();
    try (InputStream stream = source.getInputStream()) {
      stream.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    } catch (IOException failure) {
      throw new UncheckedIOException("Could not read a file for its fingerprint", failure);
    }
    return tagged('x', digest.digest());
  }

  /**
   * Moves no read position, since the handler gets the same chunks. Never runs on an event loop.
   */
  private static byte[] chunks(Iterable<DataBuffer> chunks) {
    MessageDigest digest = Hash.digest();
    for (DataBuffer chunk : chunks) {
      try (DataBuffer.ByteBufferIterator bytes = chunk.readableByteBuffers()) {
        bytes.forEachRemaining(digest::update);
      } finally {
        DataBufferUtils.release(chunk);
      }
    }
    return tagged('x', digest.digest());
  }

  private static byte[] tagged(char tag, byte[] bytes) {
    return ByteBuffer.allocate(1 + Integer.BYTES + bytes.length)
        .put((byte) tag)
        .putInt(bytes.length)
        .put(bytes)
        .array();
  }

  private static UnusableKeyException unusable(String cause) {
    return new UnusableKeyException(
        ErrorCode.KEY_INVALID,
        "no fingerprint, since "
            + cause
            + "; give a key or compare, or mark the field @NotInFingerprint");
  }
}

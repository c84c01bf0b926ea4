package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.ErrorCode;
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
import org.springframework.util.ReflectionUtils;

/**
 * A hash of a value's content that is the same on every JVM. Stored keys depend on it, so what goes
 * into it never changes.
 *
 * <p>Each value is a tag and a length, then its bytes. A container's bytes are the hash of its
 * members, which lets sets be sorted and an object that is referred to twice be read once.
 */
public final class Fingerprint {

  private static final int MAX_DEPTH = 200;
  private static final byte[] BEING_READ = {};
  private static final byte[] ABSENT = tagged('0', new byte[0]);

  private final IdentityHashMap<Object, byte[]> containers = new IdentityHashMap<>();
  private int depth;

  private Fingerprint() {}

  /**
   * Returns the fingerprint of the values, in their order.
   *
   * @throws UnusableKeyException if one is cyclic, too deep, or cannot be read without using it up
   */
  public static String of(@Nullable Object... values) {
    return Hash.text(Hash.digest().digest(new Fingerprint().sequence(Arrays.asList(values))));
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
    byte[] known = containers.putIfAbsent(value, BEING_READ);
    if (known == BEING_READ) {
      throw unusable("a " + value.getClass().getName() + " refers to itself");
    }
    if (known != null) {
      return known;
    }
    if (++depth > MAX_DEPTH) {
      throw unusable("objects are nested more than " + MAX_DEPTH + " deep");
    }
    byte[] encoded = container(value);
    depth--;
    containers.put(value, encoded);
    return encoded;
  }

  private byte[] container(Object value) {
    ClassLayout layout = ClassLayout.of(value.getClass());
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
    List<Object> members = new ArrayList<>(List.of(layout.name()));
    for (Field field : layout.fields()) {
      Object member = ReflectionUtils.getField(field, value);
      // Without the defaults, adding an optional field to a class changes no fingerprint.
      if (member != null && !isPrimitiveDefault(field, member)) {
        members.add(field.getName());
        members.add(member);
      }
    }
    return tagged('o', sequence(members));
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
        "no fingerprint, since " + cause + "; key the call by an id, or make the field transient");
  }
}

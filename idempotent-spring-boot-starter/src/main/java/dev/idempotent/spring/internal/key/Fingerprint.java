package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.internal.guard.Hash;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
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
import java.util.RandomAccess;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.InputStreamSource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpEntity;
import org.springframework.http.codec.multipart.Part;

/**
 * A hash of a value's content that is the same on every JVM. It walks the objects and hands what
 * counts to an {@link Encoder}. Stored keys depend on it, so it changes only where the {@link
 * Reading} allows that.
 */
public final class Fingerprint {

  static final int MAX_DEPTH = 200;

  private static final int MAX_VALUES = 20_000_000;
  private static final int MAX_CHARACTERS = 250_000_000;
  private static final int MAX_UNORDERED = 1_000_000;

  /** Dropping a decimal's trailing zeros takes quadratic time. */
  private static final int MAX_DIGITS = 10_000;

  /** Objects in a cycle are read anew on each path to them, so their number needs a limit. */
  private static final int MAX_IN_CYCLES = 200_000;

  /** An object of fewer bytes costs less to read again than all such would cost to remember. */
  private static final int WORTH_REMEMBERING = 2048;

  private final Encoder out = new Encoder();
  private final Reading reading;
  private @Nullable IdentityHashMap<Object, byte[]> remembered;
  private @Nullable Object[] path = new Object[8];
  private int depth;
  private int shallowestReferredTo = MAX_DEPTH;
  private int inCycles;
  private int values;
  private int characters;

  /** Of the bytes written, those that a second reading would not write. */
  private long spared;

  Fingerprint(Reading reading) {
    this.reading = reading;
  }

  /** Binary content that writes itself. */
  @FunctionalInterface
  interface Content {
    void writeTo(OutputStream target) throws IOException;
  }

  /**
   * Returns the fingerprint of the values, in their order.
   *
   * @throws UnusableKeyException if they are too deep or too large, or one cannot be read without
   *     using it up
   */
  public static String of(@Nullable Object... values) {
    return new Reading(() -> Locale.ROOT, () -> null, false).fingerprint(values);
  }

  String hash(@Nullable Object[] all) {
    try {
      for (Object value : all) {
        encode(value);
      }
    } catch (StackOverflowError tooDeep) {
      // No limit of ours reaches into a toString(), or into protobuf's serialization.
      throw UnusableKeyException.noFingerprint("objects are nested too deep for this thread");
    }
    return out.finish();
  }

  /** Returns whether arguments of this type are the framework's, and so left out. */
  public static boolean skips(Class<?> type) {
    return ClassLayout.isFrameworkType(type);
  }

  private void encode(@Nullable Object value) {
    expect(1);
    values++;
    if (value == null) {
      out.absent();
    } else if (value instanceof String text) {
      text('t', text);
    } else if (value instanceof Integer || value instanceof Long) {
      out.number(((Number) value).longValue());
    } else if (value instanceof Double || value instanceof Float) {
      // The decimal text of some of these differs between JDKs.
      out.text('n', Double.toHexString(((Number) value).doubleValue()));
    } else if (value instanceof BigDecimal number && number.precision() > MAX_DIGITS) {
      throw tooMany("a number has", MAX_DIGITS, "digits");
    } else {
      String text = Scalars.text(value);
      if (text != null) {
        text(value instanceof Number ? 'n' : value instanceof Boolean ? 'b' : 't', text);
      } else {
        visit(value);
      }
    }
  }

  private void text(char tag, String text) {
    if (text.length() > MAX_CHARACTERS - characters) {
      throw tooMany("the texts have", MAX_CHARACTERS, "characters");
    }
    characters += text.length();
    out.text(tag, text);
  }

  private void expect(int more) {
    if (more > MAX_VALUES - values) {
      throw tooMany("there are", MAX_VALUES, "values");
    }
  }

  private void visit(Object value) {
    byte[] known = remembered == null ? null : remembered.get(value);
    if (known != null) {
      out.encoded(known);
      return;
    }
    if (refersBack(value)) {
      return;
    }
    int outer = shallowestReferredTo;
    shallowestReferredTo = MAX_DEPTH;
    long before = out.written() - spared;
    enter(value);
    revised(value, ClassLayout.of(value.getClass()));
    depth--;
    long cost = out.written() - spared - before;
    if (shallowestReferredTo < depth) {
      if (++inCycles > MAX_IN_CYCLES) {
        throw UnusableKeyException.noFingerprint(
            "more than " + MAX_IN_CYCLES + " references lead back to other objects");
      }
    } else if (shallowestReferredTo == depth || cost >= WORTH_REMEMBERING) {
      // Where a cycle closes this is no mere saving: entered elsewhere, it would read differently.
      remember(value, cost);
    }
    shallowestReferredTo = Math.min(outer, shallowestReferredTo);
  }

  /** A reference back to an object that is being read counts by how far back that is. */
  @SuppressWarnings("ReferenceEquality") // An equal object is not the same one.
  private boolean refersBack(Object value) {
    for (int earlier = 0; earlier < depth; earlier++) {
      if (path[earlier] == value) {
        if (reading.isAsReleased()) {
          throw UnusableKeyException.noFingerprint(
              "a " + value.getClass().getName() + " refers to itself");
        }
        shallowestReferredTo = Math.min(shallowestReferredTo, earlier);
        out.bytes('^', new byte[] {(byte) (depth - earlier)});
        return true;
      }
    }
    return false;
  }

  private void enter(Object value) {
    if (depth >= MAX_DEPTH) {
      throw UnusableKeyException.noFingerprint(
          "objects are nested more than " + MAX_DEPTH + " deep");
    }
    if (depth == path.length) {
      path = Arrays.copyOf(path, 2 * depth);
    }
    path[depth++] = value;
  }

  private void remember(Object value, long cost) {
    byte[] encoded = out.lastValue();
    if (encoded != null) {
      if (remembered == null) {
        remembered = new IdentityHashMap<>();
      }
      remembered.put(value, encoded);
      spared += cost;
    }
  }

  private void revised(Object value, ClassLayout layout) {
    if (layout.plain()) {
      fields(value, layout);
      return;
    }
    Object standIn = StandIns.of(value, layout.library());
    if (standIn != null && reading.revises(FormerKey.Kind.SAME)) {
      encode(standIn);
      out.wrap('i');
      return;
    }
    boolean isContainer = layout.kind() == ClassLayout.Kind.CONTAINER;
    List<Object> name =
        isContainer || reading.isComparing() ? List.of() : StandIns.fileName(value, layout);
    boolean hasMore = isContainer ? !layout.fields().isEmpty() : !name.isEmpty();
    if (hasMore && reading.revises(FormerKey.Kind.SHARED)) {
      out.open();
      out.open();
      container(value, layout);
      out.close('x');
      encode(isContainer ? List.of(namesAndValues(value, layout)) : name);
      out.close('l');
    } else {
      container(value, layout);
    }
  }

  private void container(Object value, ClassLayout layout) {
    if (layout.kind() == ClassLayout.Kind.SKIPPED) {
      out.absent();
    } else if (value instanceof Principal principal) {
      encode(principal.getName());
    } else if (value instanceof Optional<?> optional) {
      encode(optional.orElse(null));
    } else if (value instanceof byte[] bytes) {
      content(target -> target.write(bytes));
    } else if (value instanceof ByteBuffer buffer) {
      MessageDigest digest = Hash.digest();
      digest.update(buffer.duplicate());
      readOnce(digest);
    } else if (value instanceof Content content) {
      content(content);
    } else if (value instanceof InputStreamSource source
        && !(value instanceof Resource once && once.isOpen())) {
      stream(source);
    } else if (value instanceof Map<?, ?> map) {
      entries(map);
    } else if (value instanceof Set<?> set) {
      openUnordered(set);
      for (Object member : set) {
        encode(member);
      }
      out.close('s');
    } else if (value instanceof Collection<?> collection) {
      sequence(collection);
    } else if (value.getClass().isArray()) {
      array(value);
    } else {
      other(value, layout);
    }
  }

  private void other(Object value, ClassLayout layout) {
    switch (layout.kind()) {
      case FIELDS -> fields(value, layout);
      case TEXT -> text('t', value.toString());
      // A cast loads its class only when it runs, so these libraries stay optional.
      case SERVLET_PART -> stream(() -> ((jakarta.servlet.http.Part) value).getInputStream());
      case REACTIVE_PART -> chunks(((Part) value).content().toIterable());
      case ENTITY -> body(((HttpEntity<?>) value).getBody());
      default ->
          throw UnusableKeyException.noFingerprint(
              "the content of a " + layout.name() + " cannot be read");
    }
  }

  private void fields(Object value, ClassLayout layout) {
    out.open();
    out.encoded(layout.encodedName());
    for (CountedField field : layout.counted()) {
      if (field.isWholeNumber()) {
        long number = field.wholeNumber(value);
        if (number != 0 && !field.isLeftOutOf(reading)) {
          expect(1);
          values++;
          out.encoded(field.encodedName());
          out.number(number);
        }
      } else {
        Object member = field.value(value, reading);
        if (member != null) {
          out.encoded(field.encodedName());
          encode(member);
        }
      }
    }
    out.closeObject();
  }

  private List<Object> namesAndValues(Object value, ClassLayout layout) {
    List<Object> members = new ArrayList<>();
    for (CountedField field : layout.counted()) {
      Object member = field.value(value, reading);
      if (member != null) {
        members.add(field.name());
        members.add(member);
      }
    }
    return members;
  }

  private void body(@Nullable Object body) {
    if (body instanceof InputStream stream) {
      stream(() -> stream);
    } else {
      encode(body);
    }
  }

  private void sequence(Collection<?> members) {
    // Another kind may have to count its members, or load them.
    if (members instanceof RandomAccess) {
      expect(members.size());
    }
    out.open();
    for (Object member : members) {
      encode(member);
    }
    out.close('l');
  }

  private void array(Object array) {
    int length = Array.getLength(array);
    expect(length);
    out.open();
    for (int i = 0; i < length; i++) {
      encode(array instanceof Object[] objects ? objects[i] : Array.get(array, i));
    }
    out.close('l');
  }

  private void entries(Map<?, ?> map) {
    Set<? extends Map.Entry<?, ?>> entries = map.entrySet();
    openUnordered(entries);
    for (Map.Entry<?, ?> entry : entries) {
      out.open();
      encode(entry.getKey());
      encode(entry.getValue());
      out.close('l');
    }
    out.close('m');
  }

  private void openUnordered(Set<?> members) {
    if (members.size() > MAX_UNORDERED) {
      throw tooMany("a map or set has", MAX_UNORDERED, "members");
    }
    out.openUnordered();
  }

  private void stream(InputStreamSource source) {
    content(
        target -> {
          try (InputStream stream = source.getInputStream()) {
            stream.transferTo(target);
          }
        });
  }

  private void content(Content content) {
    MessageDigest digest = Hash.digest();
    try {
      content.writeTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    } catch (IOException failure) {
      throw new UncheckedIOException("Could not read a file for its fingerprint", failure);
    }
    readOnce(digest);
  }

  /**
   * Moves no read position, since the handler gets the same chunks. Never runs on an event loop.
   */
  private void chunks(Iterable<DataBuffer> chunks) {
    MessageDigest digest = Hash.digest();
    for (DataBuffer chunk : chunks) {
      try (DataBuffer.ByteBufferIterator bytes = chunk.readableByteBuffers()) {
        bytes.forEachRemaining(digest::update);
      } finally {
        DataBufferUtils.release(chunk);
      }
    }
    readOnce(digest);
  }

  /** Binary content is always worth remembering: it can be of any size, or gone once it is read. */
  private void readOnce(MessageDigest content) {
    out.bytes('x', content.digest());
    spared -= WORTH_REMEMBERING;
  }

  private static UnusableKeyException tooMany(String subject, int limit, String unit) {
    return UnusableKeyException.noFingerprint(
        String.format(Locale.ROOT, "%s more than %,d %s", subject, limit, unit));
  }
}

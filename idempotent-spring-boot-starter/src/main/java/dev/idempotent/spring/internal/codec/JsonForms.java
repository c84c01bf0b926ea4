package dev.idempotent.spring.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.spring.internal.codec.ValueLayer.Stored;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/**
 * Stores one method's results with Jackson, in the first form that gives the result back:
 *
 * <ol>
 *   <li>the mapper's JSON, which is read back and compared unless the value is proven;
 *   <li>the result's fields, read back and compared;
 *   <li>for a handler, either of these if the client is sent the same JSON for the copy.
 * </ol>
 */
final class JsonForms implements ValueLayer.Forms {

  private static final char BY_FIELDS = 'F';

  private final JsonCodec json;
  private final Place root;
  private final boolean sent;
  private final Predicate<Object> proven;

  /** {@code sent} says that the result only goes to a client, as JSON. */
  JsonForms(JsonCodec json, Place root, boolean sent) {
    this.json = json;
    this.root = root;
    this.sent = sent;
    this.proven = ProvenValues.of(root, json);
  }

  @Override
  public Stored write(Object value) throws IOException {
    Stored plain = new Stored(ValueLayer.CODEC, json.encode(value, root.type.getType()));
    if (proven.test(value)) {
      return plain;
    }
    Trial asJson = trial(value, plain.bytes(), () -> plain);
    if (asJson.loss == null) {
      return plain;
    }
    Trial byFields = trial(value, plain.bytes(), () -> byFields(value, plain.bytes()));
    if (byFields.stored != null && byFields.loss == null) {
      return byFields.stored;
    }
    for (Trial trial : sent ? new Trial[] {asJson, byFields} : new Trial[0]) {
      if (trial.stored != null
          && trial.copy != null
          && Arrays.equals(json.asSent(value), json.asSent(trial.copy))) {
        return trial.stored;
      }
    }
    throw byFields.loss != null ? byFields.loss : asJson.loss;
  }

  @Override
  public @Nullable Object read(Stored stored) throws IOException {
    Object copy = decode(stored);
    if (stored.tag() != BY_FIELDS && copy != null && !proven.test(copy)) {
      json.losses.refuse(copy, stored.bytes(), root, !sent, null);
    }
    return copy;
  }

  private @Nullable Object decode(Stored stored) throws IOException {
    return stored.tag() == BY_FIELDS
        ? new FieldReader(json).read(json.readTree(stored.bytes()), root)
        : json.decode(stored.codecBytes(), root.type.getType());
  }

  private Trial trial(Object value, byte[] plain, Writing writing) {
    try {
      Stored stored = writing.write();
      Object copy = decode(stored);
      Loss loss = Comparison.of(json.classes, value, copy);
      if (loss != null && copy != null && fillCaches(copy)) {
        loss = Comparison.of(json.classes, value, copy);
      }
      // What is stored must also pass when it is read, and getters must not miss a hidden field.
      if (loss == null && copy != null) {
        json.losses.refuse(copy, plain, root, !sent && stored.tag() != BY_FIELDS, value);
      }
      return new Trial(stored, copy, loss);
    } catch (BoundedBuffer.Overflow tooLarge) {
      return new Trial(null, null, new Loss("is too large in a form that gives it back"));
    } catch (Loss loss) {
      return new Trial(null, null, loss);
    } catch (IOException | RuntimeException failure) {
      return new Trial(null, null, new Loss("cannot be read back", failure));
    }
  }

  /** Calls the getters that writing has called on the original, as some keep what they compute. */
  private boolean fillCaches(Object copy) {
    try {
      json.encode(copy, root.type.getType());
      return true;
    } catch (IOException | RuntimeException broken) {
      return false;
    }
  }

  private Stored byFields(Object value, byte[] plain) throws IOException {
    Set<String> texts = new HashSet<>();
    collectTexts(json.readTree(plain), texts);
    // A text may also be part of a longer one, or be raw JSON.
    Supplier<String> whole = SingletonSupplier.of(() -> new String(plain, UTF_8));
    Predicate<String> shown = text -> texts.contains(text) || whole.get().contains(text);
    Object tree = new FieldWriter(shown, json, sent).write(value, root, 0);
    return new Stored(BY_FIELDS, json.writeTree(tree));
  }

  private static void collectTexts(@Nullable Object tree, Set<String> texts) {
    if (tree instanceof String text) {
      texts.add(text);
    } else if (tree instanceof Collection<?> items) {
      items.forEach(item -> collectTexts(item, texts));
    } else if (tree instanceof Map<?, ?> map) {
      collectTexts(map.keySet(), texts);
      collectTexts(map.values(), texts);
    }
  }

  private interface Writing {
    Stored write() throws IOException;
  }

  private record Trial(@Nullable Stored stored, @Nullable Object copy, @Nullable Loss loss) {}
}

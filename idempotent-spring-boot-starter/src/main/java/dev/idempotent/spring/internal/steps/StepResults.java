package dev.idempotent.spring.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Hash;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.internal.codec.Encryption;
import dev.idempotent.spring.internal.codec.StoredResults;
import dev.idempotent.spring.internal.jdbc.OperationRow.Step;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Turns steps' results into their stored form and back. Jackson would fill a renamed field with
 * null or 0, so what is read is written again and compared: byte for byte if the type's fields have
 * changed since, and else by its member names, as a set may come out in another order.
 */
final class StepResults {
  private static final Replay.Codec BYTES =
      new Replay.Codec() {
        @Override
        public byte @Nullable [] encode(@Nullable Object bytes) {
          return (byte[]) bytes;
        }

        @Override
        public Object decode(byte[] stored) {
          return stored;
        }
      };

  private static final Pattern MEMBER = Pattern.compile("\"[^\"\\\\]{1,200}+\":");

  private final StoredResults results;
  private final Encryption encryption;
  private final Map<Type, Form> forms = new ConcurrentHashMap<>();

  StepResults(StoredResults results, Encryption encryption) {
    this.encryption = encryption;
    this.results = results;
  }

  Step write(String key, String name, Type type, @Nullable Object result) {
    Form form = formOf(type);

    byte[] stored;
    try {
      stored = cipher(key, name).encode(form.codec.encode(result));
    } catch (Exception failure) {
      Throwable cause = encryption.discreet(failure);
      throw new IllegalStateException(
          "The step "
              + name
              + " of "
              + key
              + " cannot be recorded: "
              + cause.getMessage()
              + ". Return an id, or a record made for the purpose.",
          cause);
    }
    Assert.state(
        stored != null,
        () -> "The result of the step " + name + " of " + key + " could not be encrypted");
    return new Step(name, form.shape, requireNonNull(stored));
  }

  @Nullable Object read(String key, Step step, Type type) throws Exception {
    if (isVoid(type)) {
      return null;
    }
    if (step.result().length == 0) {
      throw new IOException("its result has been erased");
    }
    Form form = formOf(type);
    byte[] plain = (byte[]) requireNonNull(cipher(key, step.name()).decode(step.result()));
    try {
      Object result = form.codec.decode(plain);
      byte[] again = requireNonNull(form.codec.encode(result));
      if (form.shape.equals(step.shape())
          ? Arrays.equals(again, plain) || members(again).containsAll(members(plain))
          : result != null && Arrays.equals(again, plain)) {
        return result;
      }
    } catch (Exception failure) {
      throw (Exception) encryption.discreet(failure);
    }
    throw new IOException("it was recorded with another type than " + type.getTypeName());
  }

  /** Neither a key nor a step's name holds a line feed. */
  private Replay.Codec cipher(String key, String step) {
    return encryption.boundTo(key + "\n" + step, BYTES);
  }

  /** Fails for a type that cannot be stored, which is better known before the work runs. */
  void check(Type type) {
    formOf(type);
  }

  private static Set<String> members(byte[] json) {
    return MEMBER
        .matcher(new String(json, UTF_8))
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }

  private static boolean isVoid(Type type) {
    return type == Void.class || type == void.class;
  }

  private Form formOf(Type type) {
    return forms.computeIfAbsent(
        type,
        unknown -> {
          ResolvableType declared = ResolvableType.forType(type);
          return new Form(
              results.strict(declared, "a step that gives " + declared),
              Hash.of(shapeOf(declared, new HashSet<>())));
        });
  }

  /** Describes an application's class by its fields, so that it may be renamed or moved. */
  private static String shapeOf(ResolvableType type, Set<Class<?>> seen) {
    Class<?> raw = ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
    if (raw.isArray()) {
      return shapeOf(type.getComponentType(), seen) + "[]";
    }
    if (raw.getName().startsWith("java.")) {
      return raw.getName()
          + (Collection.class.isAssignableFrom(raw)
                  || raw == Optional.class
                  || Map.class.isAssignableFrom(raw)
              ? Stream.of(type.getGenerics()).map(each -> shapeOf(each, seen)).toList()
              : "");
    }
    if (raw.isEnum() || !seen.add(raw)) {
      return "";
    }
    Map<String, Field> fields = new TreeMap<>();
    ReflectionUtils.doWithFields(
        raw,
        field -> fields.put(field.getName(), field),
        field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic());
    return fields.values().stream()
        .map(field -> field.getName() + ":" + shapeOf(ResolvableType.forField(field, type), seen))
        .toList()
        .toString();
  }

  private record Form(Replay.Codec codec, String shape) {}
}

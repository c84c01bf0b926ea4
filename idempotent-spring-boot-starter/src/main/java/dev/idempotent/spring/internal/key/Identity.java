package dev.idempotent.spring.internal.key;

import dev.idempotent.NotInFingerprint;
import java.lang.reflect.Field;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Picks from an object that stands for a person, such as a principal, what says who that is. The
 * rest changes between two requests: a token, the time of a sign-in, a balance.
 */
public final class Identity {

  private static final int MAX_DEPTH = 3;
  private static final String PERSON = "(user|account|member|customer|client|employee|admin|login)";

  /** A member that names one person. */
  private static final Pattern PERSONAL =
      Pattern.compile("(?i)id|uid|sub|subject|e_?mail|open_?id|" + PERSON + "_?(id|no|name|code)?");

  /** A member that says among whom that name is unique. */
  private static final Pattern REALM =
      Pattern.compile(
          "(?i)iss|.*(issuer|tenant|realm|org|company|domain|type|kind|shop|store|site|region|provider|merchant)(ani[sz]ation)?_?(id|no|name|code)?");

  private Identity() {}

  /** Returns what to fingerprint in the object's place, or null if nothing of it can be read. */
  public static @Nullable Object of(Object person) {
    Object named = read(person, true, 0);
    return named != null ? named : read(person, false, 0);
  }

  /**
   * Returns whether the object holds nothing but names, so that its text is stable and harmless.
   */
  static boolean holdsOnlyNames(Object person) {
    Map<String, Object> members = members(person);
    return !members.isEmpty()
        && members.size() == ClassLayout.of(person.getClass()).fields().size()
        && members.entrySet().stream()
            .allMatch(
                member ->
                    Scalars.text(member.getValue()) != null
                        && (isName(member.getKey()) || member.getKey().equals("name")));
  }

  /** Returns the entity's class and id, or null if it is none. */
  public static @Nullable Object ofEntity(Object entity) {
    ClassLayout layout = ClassLayout.of(entity.getClass());
    if (layout.library() == StandIns.Library.HIBERNATE_PROXY) {
      return StandIns.of(entity, layout.library());
    }
    return layout.fields().stream()
        .filter(Identity::isId)
        .findFirst()
        .map(
            id ->
                Arrays.asList(
                    layout.name(),
                    layout.stamps().contains(id) ? null : ClassLayout.read(id, entity)))
        .orElse(null);
  }

  public static boolean isEntity(Class<?> type) {
    return ClassLayout.of(type).fields().stream().anyMatch(Identity::isId);
  }

  private static boolean isId(Field field) {
    return Stream.of(field.getAnnotations())
        .anyMatch(each -> each.annotationType().getSimpleName().matches("(Embedded|Table)?Id"));
  }

  /** With {@code byName}, returns null unless some member names the person; else takes them all. */
  private static @Nullable Object read(Object value, boolean byName, int depth) {
    if (ClassLayout.of(value.getClass()).library() == StandIns.Library.HIBERNATE_PROXY) {
      return ofEntity(value);
    }
    Map<String, Object> members = depth < MAX_DEPTH ? members(value) : Map.of();
    boolean namesItself =
        members.entrySet().stream()
            .anyMatch(
                member ->
                    PERSONAL.matcher(member.getKey()).matches() && isValue(member.getValue()));
    boolean named = namesItself;
    Map<String, Object> kept = new HashMap<>();
    for (Map.Entry<String, Object> member : members.entrySet()) {
      boolean isName = isName(member.getKey());
      if (isValue(member.getValue())) {
        if (isName || !byName) {
          kept.put(member.getKey(), member.getValue());
        }
      } else if (isName || !namesItself) {
        Object inner =
            isName
                ? innerName(member.getValue(), depth)
                : read(member.getValue(), byName, depth + 1);
        if (inner != null) {
          kept.put(member.getKey(), inner);
          named |= !REALM.matcher(member.getKey()).matches();
        }
      }
    }
    // The class tells customer 1 from clerk 1.
    return (byName ? named : !kept.isEmpty())
        ? List.of(value instanceof Map ? "" : value.getClass().getSimpleName(), kept)
        : null;
  }

  /** For a member such as {@code UserId id} or {@code Tenant tenant}. */
  private static @Nullable Object innerName(Object value, int depth) {
    Object named = read(value, true, depth + 1);
    return named != null ? named : read(value, false, depth + 1);
  }

  private static boolean isName(String member) {
    return PERSONAL.matcher(member).matches() || REALM.matcher(member).matches();
  }

  private static boolean isValue(Object value) {
    return Scalars.text(value) != null
        || ClassLayout.of(value.getClass()).kind() == ClassLayout.Kind.TEXT;
  }

  /** Returns the entries or fields that are set, without points in time and what is stamped. */
  private static Map<String, Object> members(Object value) {
    Map<String, Object> members = new HashMap<>();
    ClassLayout layout = ClassLayout.of(value.getClass());
    if (value instanceof Map<?, ?> map) {
      map.forEach((name, member) -> members.put(String.valueOf(name), member));
    } else if (layout.kind() == ClassLayout.Kind.FIELDS) {
      for (Field field : layout.fields()) {
        String name = isId(field) ? "id" : field.getName();
        // An id that a constructor makes up is replaced by the stored one when the person is
        // loaded.
        Object member =
            layout.stamps().contains(field) && !isName(name)
                ? null
                : ClassLayout.read(field, value);
        if (member != null && !field.isAnnotationPresent(NotInFingerprint.class)) {
          members.put(name, member);
        }
      }
    }
    members
        .values()
        .removeIf(member -> member == null || member instanceof Temporal || member instanceof Date);
    return members;
  }
}

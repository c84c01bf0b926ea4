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
 * rest changes between two requests: a token, the time of a sign-in, a balance. In doubt a member
 * counts, since two people must never be taken for one.
 */
public final class Identity {

  private static final int MAX_DEPTH = 3;

  /** A member that names one person, if it is the object's own. */
  private static final Pattern PERSONAL =
      Pattern.compile("(?i)id|uid|sub|subject|e_?mail|account|(user|login)_?(id|name)?");

  /** A member that holds the person, in a wrapper such as a token. */
  private static final Pattern HOLDER =
      Pattern.compile("(?i)\\w*(user|account|member)(info)?|principal|object|claims|attributes");

  /** Any other id, and what says among whom a name is unique. */
  private static final Pattern QUALIFYING =
      Pattern.compile(
          "(?i)(?!(request|trace|span|session|token|correlation)_?id)"
              + "(iss|.*(id|no|number|code|phone|mobile|issuer|tenant|realm|org|organi[sz]ation|company|domain|type|kind|shop|store|site|region|provider))");

  private Identity() {}

  /** Returns what to fingerprint in the object's place, or null if nothing of it can be read. */
  public static @Nullable Object of(Object person) {
    return read(person, isNamed(person), 0);
  }

  /** Returns whether some member is known to name the person. If not, all members count. */
  static boolean isNamed(Object person) {
    return isNamed(person, 0);
  }

  private static boolean isNamed(Object value, int depth) {
    return isProxy(value)
        || (depth < MAX_DEPTH
            && members(value).entrySet().stream()
                .anyMatch(
                    member ->
                        isValue(member.getValue())
                            ? PERSONAL.matcher(member.getKey()).matches()
                                && !member.getValue().toString().matches("\\s*|0|true|false")
                            : HOLDER.matcher(member.getKey()).matches()
                                && isNamed(member.getValue(), depth + 1)));
  }

  private static @Nullable Object read(Object value, boolean namesOnly, int depth) {
    if (isProxy(value)) {
      return ofEntity(value);
    }
    Map<String, Object> kept = new HashMap<>();
    (depth < MAX_DEPTH ? members(value) : Map.<String, Object>of())
        .forEach(
            (name, member) -> {
              boolean counts = !namesOnly || isName(name);
              // Of a member such as "TenantId tenant", everything counts.
              Object content =
                  isValue(member)
                      ? (counts ? member : null)
                      : read(member, !counts || isNamed(member, depth + 1), depth + 1);
              if (content != null) {
                kept.put(name, content);
              }
            });
    // The class tells customer 1 from clerk 1.
    return kept.isEmpty()
        ? null
        : List.of(value instanceof Map ? "" : value.getClass().getSimpleName(), kept);
  }

  /** Returns whether a text holds every value of what {@link #of} has returned. */
  static boolean isShownIn(String text, Object identity) {
    if (identity instanceof List<?> typed && typed.get(1) instanceof Map<?, ?> kept) {
      return kept.values().stream().allMatch(member -> isShownIn(text, member));
    }
    return Pattern.compile("[=:] ?['\"]?" + Pattern.quote(identity.toString()))
        .matcher(text)
        .find();
  }

  /**
   * Returns whether the object holds nothing but names, so that its text is stable and harmless.
   */
  static boolean holdsOnlyNames(Object person) {
    Map<String, Object> members = members(person);
    return isNamed(person)
        && members.size() == ClassLayout.of(person.getClass()).fields().size()
        && members.entrySet().stream()
            .allMatch(
                member ->
                    isValue(member.getValue())
                        && (isName(member.getKey()) || member.getKey().equals("name")));
  }

  /** Returns the entity's class and id, or null if it is none. */
  public static @Nullable Object ofEntity(Object entity) {
    ClassLayout layout = ClassLayout.of(entity.getClass());
    if (isProxy(entity)) {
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

  static boolean isId(Field field) {
    return Stream.of(field.getAnnotations())
        .anyMatch(each -> each.annotationType().getSimpleName().matches("(Embedded|Table)?Id"));
  }

  private static boolean isProxy(Object value) {
    return ClassLayout.of(value.getClass()).library() == StandIns.Library.HIBERNATE_PROXY;
  }

  private static boolean isName(String member) {
    return PERSONAL.matcher(member).matches() || QUALIFYING.matcher(member).matches();
  }

  private static boolean isValue(Object value) {
    return Scalars.text(value) != null
        || ClassLayout.of(value.getClass()).kind() == ClassLayout.Kind.TEXT;
  }

  /** Returns the entries or fields that are set, without points in time and what is stamped. */
  private static Map<String, Object> members(Object value) {
    Map<String, Object> members = new HashMap<>();
    ClassLayout layout = ClassLayout.of(value.getClass());
    if (value instanceof Map<?, ?> map && layout.library() == StandIns.Library.NONE) {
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

package dev.idempotent.spring;

import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Keeps results for {@code onDuplicate = REPLAY}. A bean of this type replaces JSON by Jackson.
 *
 * <p>Each value is decoded again as soon as it is encoded. If the copy differs, nothing is stored
 * and a retry gets {@code result_unavailable}.
 *
 * <p>It gets the value inside any {@code Optional} or {@code ResponseEntity}, never null, with its
 * resolved type.
 *
 * <h2>What the default brings back</h2>
 *
 * <p>A retry gets an equal value or {@code result_unavailable}. Equal means field by field,
 * whatever {@code equals} says, with the order of lists and of ordered sets and maps. Fields
 * without a getter count; a cached hash, and what a getter computes and keeps, do not. Values of
 * protobuf, Guava, Joda and JavaMoney are compared by their {@code equals}, Guava's and Vavr's
 * containers by their elements, and Gson's trees by their JSON. These need their Jackson module.
 *
 * <ul>
 *   <li>Numbers and times keep their scale, nanoseconds, offset and zone, also under
 *       {@code @JsonFormat} or a serializer of their own. A {@code JsonNode} keeps its JSON and its
 *       decimals' digits, though a number may be in another class of node.
 *   <li>A field or map value of type {@code Object} comes back if it holds texts, numbers, times,
 *       or lists, sets and maps of them. A {@code Long} stays a {@code Long}.
 *   <li>A row from {@code JdbcTemplate} still ignores case. A JPA entity whose associations are
 *       loaded has plain objects in place of its proxies.
 *   <li>A {@code ResponseEntity} loses its cookies, hop-by-hop headers and {@code Date}. Model
 *       attributes, and what a handler writes to the response itself, are not kept.
 *   <li>Fields under {@code @JsonIgnore}, {@code @JsonIgnoreProperties}, {@code @JsonIgnoreType} or
 *       {@code WRITE_ONLY}, and transient ones without a getter, are never stored. If a getter's
 *       value depends on one, the retry gets {@code result_unavailable}. Mark a secret number so,
 *       since only texts count as masked.
 *   <li>After a deployment, fields that the class no longer has are ignored, and new ones are null
 *       or zero.
 * </ul>
 *
 * <h2>What it does not bring back</h2>
 *
 * <ul>
 *   <li>Another map or set that ignores case or has a comparator, or a {@code PriorityQueue},
 *       unless reading creates the same kind.
 *   <li>A class of yours where {@code Object} is declared, or a subclass of the declared class.
 *   <li>A text that the JSON masks or has no getter for, since it may be a secret.
 * </ul>
 *
 * <p>The body of a {@code @RestController} or {@code @ResponseBody} handler is replayed even in
 * those three cases, if the application's mapper writes the same JSON for the copy, since only the
 * client sees it.
 *
 * <p>A field of an interface or abstract class without listed subtypes gets a warning at start-up,
 * and {@code result_unavailable} when it is set. A wildcard, a projection, a {@code Resource} and a
 * {@code ModelAndView} are refused at start-up.
 *
 * <p>To learn what the mapper does to a class, the starter writes and reads a few made-up objects
 * of it, so your serializers may see values that no call returned.
 */
public interface ResultCodec {

  /** Returns the stored form of a value of the declared type. */
  byte[] encode(Object value, Type type) throws IOException;

  /**
   * Returns the value again. The class to create must come from {@code type}, not from the bytes.
   */
  @Nullable Object decode(byte[] stored, Type type) throws IOException;
}

package dev.idempotent.spring.internal.key;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.OpPlus;

/**
 * The {@code +} of a key. SpEL's own writes a null as "null" and an object as its address, refuses
 * to join more than 100,000 characters, and has no hook to change that. So {@code a + b} is
 * rewritten as {@code a - #marker - b}, whose two subtractions SpEL leaves to us: the first gives a
 * {@code Join} that holds {@code a}, and the second finishes it.
 *
 * @param hasLiteral whether an operand is a literal, as in {@code #page + 1}
 */
record Join(boolean hasLiteral, @Nullable Object left) {

  /** The variables that a rewritten key uses. */
  static final Map<String, Join> MARKERS =
      Map.of("$plus", new Join(false, null), "$plusLiteral", new Join(true, null));

  private static final Expression SUM = Expressions.PARSER.parseRaw("[0] + [1]");

  /** Returns the source of the tree with each {@code +} between two operands rewritten. */
  static String rewrite(String source, SpelNode tree) {
    TreeMap<Integer, String> markers = new TreeMap<>();
    find(tree, markers);
    StringBuilder text = new StringBuilder(source);
    markers.descendingMap().forEach((at, name) -> text.replace(at, at + 1, " - #" + name + " - "));
    return text.toString();
  }

  private static void find(SpelNode node, Map<Integer, String> markers) {
    if (node instanceof OpPlus && node.getChildCount() == 2) {
      boolean literal = node.getChild(0) instanceof Literal || node.getChild(1) instanceof Literal;
      markers.put(node.getStartPosition(), literal ? "$plusLiteral" : "$plus");
    }
    for (int i = 0; i < node.getChildCount(); i++) {
      find(node.getChild(i), markers);
    }
  }

  /**
   * Returns {@code left + right}. Errors show the source, which is the key as the user wrote it.
   */
  @Nullable Object finish(@Nullable Object right, KeyText text, Reading reading) {
    if (!(left instanceof Number && right instanceof Number)) {
      return text.of(left, reading) + text.of(right, reading);
    }
    if (hasLiteral) {
      return SUM.getValue(List.of(left, right));
    }
    throw new IllegalStateException(
        "The key %s adds two numbers, so 1 + 4 and 2 + 3 would be one call; write {#a, #b}"
            .formatted(text.source));
  }
}

package dev.idempotent.spring.internal.key;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.VariableReference;

/**
 * Turns the values of one key into text. An absent value gives no key if the key has no other.
 * Beside others it may be an optional part, so there it is only reported.
 */
final class KeyText {

  final String source;
  private final long values;
  private final boolean hasDefault;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  KeyText(String source, SpelNode written) {
    this.source = source;
    this.values =
        nodes(written)
            .filter(
                node ->
                    node instanceof VariableReference
                        || node.toStringAST().matches("caller|header\\([^)]*\\)"))
            .count();
    this.hasDefault =
        nodes(written).anyMatch(node -> node instanceof Elvis || node instanceof Ternary);
  }

  private static Stream<SpelNode> nodes(SpelNode node) {
    return Stream.concat(
        Stream.of(node),
        IntStream.range(0, node.getChildCount()).mapToObj(node::getChild).flatMap(KeyText::nodes));
  }

  /** Returns a scalar as it reads, and any other object as the hash of its content. */
  String of(@Nullable Object value, Reading reading) {
    Object present = value instanceof Optional<?> optional ? optional.orElse(null) : value;
    if (present == null) {
      throw UnusableKeyException.missing("null in " + source);
    }
    if (Texts.isAbsent(present)) {
      metAbsent(1, false);
    }
    String text = Scalars.text(present);
    if (text == null && ClassLayout.of(present.getClass()).kind() == ClassLayout.Kind.SKIPPED) {
      throw new IllegalStateException(
          source + " gives a " + present.getClass().getName() + ", which identifies nothing");
    }
    return text != null ? text : reading.fingerprint(present);
  }

  /** {@code mayGetDefault} says that the text made of them has yet to reach any {@code ?:}. */
  void metAbsent(int count, boolean mayGetDefault) {
    if (mayGetDefault && hasDefault) {
      return;
    }
    if (count >= values) {
      throw UnusableKeyException.missing("null in " + source);
    }
    warn(
        "writes an absent value as text, so the calls that lack it share a key if they agree in the rest. If that is meant, give it a default with ?:.");
  }

  void warn(String problem) {
    if (warned.add(problem)) {
      LogFactory.getLog(KeyText.class).warn("The key " + source + " " + problem);
    }
  }
}

package dev.idempotent.spring.internal.key;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.util.Arrays;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.SpelNodeImpl;
import org.springframework.util.ReflectionUtils;

/**
 * The {@code +} of a key. SpEL's own writes a null as "null" and an object as its address, and
 * refuses to join more than 100,000 characters.
 */
final class Join extends SpelNodeImpl {

  // SpEL has no hook for joining strings, so its node is swapped for this one.
  private static final Field CHILDREN =
      requireNonNull(ReflectionUtils.findField(SpelNodeImpl.class, "children"));

  private final OpPlus plus;
  private final String source;

  private Join(OpPlus plus, String source) {
    super(plus.getStartPosition(), plus.getEndPosition());
    this.plus = plus;
    this.source = source;
  }

  /** Returns the tree with each {@code +} in it replaced, however deep. */
  static SpelNodeImpl throughout(SpelNode node, String source) {
    ReflectionUtils.makeAccessible(CHILDREN);
    SpelNodeImpl[] children =
        (SpelNodeImpl[]) requireNonNull(ReflectionUtils.getField(CHILDREN, node));
    Arrays.setAll(children, i -> throughout(children[i], source));
    return node instanceof OpPlus plus && children.length == 2
        ? new Join(plus, source)
        : (SpelNodeImpl) node;
  }

  @Override
  public TypedValue getValueInternal(ExpressionState state) {
    Object left = plus.getChild(0).getValue(state);
    Object right = plus.getChild(1).getValue(state);
    if (!(left instanceof Number && right instanceof Number)) {
      return new TypedValue(KeyExpression.text(left, source) + KeyExpression.text(right, source));
    }
    if (plus.getChild(0) instanceof Literal || plus.getChild(1) instanceof Literal) {
      return plus.getValueInternal(state);
    }
    throw new IllegalStateException(
        "The key "
            + source
            + " adds two numbers, so 1 + 4 and 2 + 3 would be one call; write {#a, #b}");
  }

  @Override
  public String toStringAST() {
    return plus.toStringAST();
  }
}

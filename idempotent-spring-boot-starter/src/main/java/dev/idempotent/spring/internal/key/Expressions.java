package dev.idempotent.spring.internal.key;

import dev.idempotent.spring.CallContext;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.Operation;
import org.springframework.expression.ParseException;
import org.springframework.expression.TypedValue;
import org.springframework.expression.common.ExpressionUtils;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelCompilerMode;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;

/**
 * Parses and checks the SpEL in one method's annotation, at start-up; a mistake is an {@link
 * IllegalArgumentException}. What it returns is evaluated for each call, on any thread.
 */
public final class Expressions {

  /** The class whose methods SpEL calls by name, so that a native image has to keep them. */
  public static final Class<?> ROOT_TYPE = ExpressionRoot.class;

  // Compiled expressions would bypass the null checks, and fail when an argument's class changes.
  private static final SpelParserConfiguration CONFIGURATION =
      new SpelParserConfiguration(SpelCompilerMode.OFF, null);
  static final SpelExpressionParser PARSER = new SpelExpressionParser(CONFIGURATION);

  private final Parameters parameters;
  private final BeanFactory beans;
  private final Callers callers;
  private final StandardEvaluationContext shared = new StandardEvaluationContext();

  /** Takes parameter names from the declarations of one method, the first taking precedence. */
  public Expressions(List<Method> declarations, BeanFactory beans, Callers callers) {
    this.parameters = new Parameters(declarations);
    this.beans = beans;
    this.callers = callers;
    shared.setBeanResolver(new BeanFactoryResolver(beans));
    shared.setTypeLocator(
        new StandardTypeLocator(declarations.get(0).getDeclaringClass().getClassLoader()));
  }

  /** Returns the expression that gives a call's key. */
  public KeyExpression key(String source) {
    SpelNode written = parse("key", source);
    new ExpressionCheck("key", false, parameters, beans).check(written, true);
    SpelNode tree = parse("key", Join.rewrite(source, written));
    return new KeyExpression(
        source,
        (arguments, root) -> tree.getValue(new Evaluation(source, arguments, Join.MARKERS, root)),
        callers);
  }

  /** Returns a test of the arguments and, if {@code seesResult}, of {@code #result}. */
  public Condition condition(String attribute, String source, boolean seesResult) {
    SpelNode tree = parse(attribute, source);
    new ExpressionCheck(attribute, seesResult, parameters, beans).check(tree, true);
    return (arguments, context, result) -> {
      Map<String, ?> extra = seesResult ? Collections.singletonMap("result", result) : Map.of();
      Evaluation call =
          new Evaluation(source, arguments, extra, new ExpressionRoot(context, callers));
      return ExpressionUtils.convertTypedValue(shared, tree.getTypedValue(call), Boolean.class);
    };
  }

  private static SpelNode parse(String attribute, String source) {
    try {
      return PARSER.parseRaw(source).getAST();
    } catch (ParseException | IllegalStateException | IllegalArgumentException bad) {
      throw new IllegalArgumentException(
          attribute + " is not valid SpEL: " + bad.getMessage(), bad);
    }
  }

  /**
   * One call's variables, over the shared context. Spring's {@code MethodBasedEvaluationContext} is
   * built anew for each call, which is slower, and knows the names of one declaration only.
   */
  private final class Evaluation extends ExpressionState {
    private final String source;
    private final @Nullable Object[] arguments;
    private final Map<String, ?> extra;

    Evaluation(String source, @Nullable Object[] arguments, Map<String, ?> extra, Object root) {
      super(shared, new TypedValue(root), CONFIGURATION);
      this.source = source;
      this.arguments = arguments;
      this.extra = extra;
    }

    @Override
    public TypedValue lookupVariable(String name) {
      return new TypedValue(
          extra.containsKey(name) ? extra.get(name) : arguments[parameters.position(name)]);
    }

    // Unlike an OperatorOverloader, this does not count toward SpEL's limit on operations.
    @Override
    public TypedValue operate(Operation operation, @Nullable Object left, @Nullable Object right) {
      if (right instanceof Join marker) {
        return new TypedValue(new Join(marker.hasLiteral(), left));
      }
      return left instanceof Join join
          ? new TypedValue(join.finish(right, source))
          : super.operate(operation, left, right);
    }
  }

  /** A boolean expression. */
  @FunctionalInterface
  public interface Condition {
    /** Returns its value for one call, which may be null. */
    @Nullable Boolean test(
        @Nullable Object[] arguments, CallContext context, @Nullable Object result);
  }
}

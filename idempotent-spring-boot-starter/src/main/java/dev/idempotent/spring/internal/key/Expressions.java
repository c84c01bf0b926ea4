package dev.idempotent.spring.internal.key;

import static java.util.Objects.requireNonNull;

import dev.idempotent.spring.CallContext;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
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

  private final Map<String, Integer> positions = new LinkedHashMap<>();
  private final List<Class<?>> types;
  private final BeanFactory beans;
  private final Callers callers;
  private final StandardEvaluationContext shared = new StandardEvaluationContext();

  /** Takes parameter names from the declarations of one method, the first taking precedence. */
  public Expressions(List<Method> declarations, BeanFactory beans, Callers callers) {
    this.types = List.of(declarations.get(declarations.size() - 1).getParameterTypes());
    this.beans = beans;
    this.callers = callers;
    for (Method declaration : declarations) {
      Parameter[] parameters = declaration.getParameters();
      for (int i = 0; i < parameters.length && parameters[i].isNamePresent(); i++) {
        positions.putIfAbsent(parameters[i].getName(), i);
      }
    }
    for (int i = 0; i < types.size(); i++) {
      positions.putIfAbsent("p" + i, i);
      positions.putIfAbsent("a" + i, i);
    }
    shared.setBeanResolver(new BeanFactoryResolver(beans));
    shared.setTypeLocator(
        new StandardTypeLocator(declarations.get(0).getDeclaringClass().getClassLoader()));
  }

  /** Returns what gives a call's key, or throws {@link UnusableKeyException} if it has none. */
  public BiFunction<@Nullable Object[], CallContext, String> key(String source) {
    SpelNode written = parse("key", source);
    new ExpressionCheck("key", false, positions, types, beans).check(written, true);
    return new KeyExpression(this, source, parse("key", Join.rewrite(source, written)), callers);
  }

  /** Returns a test of the arguments and, if {@code seesResult}, of {@code #result}. */
  public Condition condition(String attribute, String source, boolean seesResult) {
    SpelNode tree = parse(attribute, source);
    new ExpressionCheck(attribute, seesResult, positions, types, beans).check(tree, true);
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
  final class Evaluation extends ExpressionState {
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
          extra.containsKey(name)
              ? extra.get(name)
              : arguments[requireNonNull(positions.get(name))]);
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

package dev.idempotent.spring.internal.key;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.KotlinDetector;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Operation;
import org.springframework.expression.ParseException;
import org.springframework.expression.TypedValue;
import org.springframework.expression.common.ExpressionUtils;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelCompilerMode;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.ReflectivePropertyAccessor;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;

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
  private final @Nullable Method method;
  private final BeanFactory beans;
  private final @Nullable ClassLoader loader;

  /** For an expression that belongs to no method. */
  Expressions(BeanFactory beans) {
    this.types = List.of();
    this.method = null;
    this.beans = beans;
    this.loader = ClassUtils.getDefaultClassLoader();
  }

  /** Takes parameter names from the declarations of one method, the first taking precedence. */
  public Expressions(List<Method> declarations, BeanFactory beans) {
    this.method = declarations.get(declarations.size() - 1);
    this.types = List.of(method.getParameterTypes());
    this.beans = beans;
    this.loader = declarations.get(0).getDeclaringClass().getClassLoader();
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
  }

  private StandardEvaluationContext newContext() {
    StandardEvaluationContext context = new StandardEvaluationContext();
    context.setBeanResolver(new BeanFactoryResolver(beans));
    context.setTypeLocator(new StandardTypeLocator(loader));
    if (method != null && KotlinDetector.isKotlinType(method.getDeclaringClass())) {
      context.setPropertyAccessors(
          List.of(new ReflectivePropertyAccessor(), new ValueClassAccessor(method)));
    }
    return context;
  }

  /** Returns what gives a key: a call's, or the name of its caller. */
  public Reading.Formula key(String attribute, String source) {
    SpelNode written = parse(attribute, source);
    new ExpressionCheck(attribute, false, positions, types, method, beans).check(written, true);
    StandardEvaluationContext shared = newContext();
    KeyText text = new KeyText(source, written);
    shared.setMethodResolvers(List.of(new KeyMethods(text)));
    return new KeyExpression(this, shared, text, parse(attribute, Join.rewrite(source, written)));
  }

  /** Returns what gives the fingerprint of a value, in which null is as good as any other. */
  public Reading.Formula comparison(String source) {
    Value value = value("compare", source, false);
    return (arguments, reading) ->
        reading.fingerprint("compare", value.of(arguments, reading, null).getValue());
  }

  /** Returns a test of the arguments and, if {@code seesResult}, of {@code #result}. */
  public Condition condition(String attribute, String source, boolean seesResult) {
    Value value = value(attribute, source, seesResult);
    StandardEvaluationContext converter = newContext();
    return (arguments, reading, result) ->
        ExpressionUtils.convertTypedValue(
            converter, value.of(arguments, reading, result), Boolean.class);
  }

  private Value value(String attribute, String source, boolean seesResult) {
    SpelNode tree = parse(attribute, source);
    new ExpressionCheck(attribute, seesResult, positions, types, method, beans).check(tree, true);
    StandardEvaluationContext shared = newContext();
    KeyText text = new KeyText(source, tree);
    return (arguments, reading, result) -> {
      Map<String, ?> extra = seesResult ? Collections.singletonMap("result", result) : Map.of();
      return tree.getTypedValue(
          new Evaluation(shared, text, arguments, extra, new ExpressionRoot(reading)));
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
    private final KeyText text;
    private final @Nullable Object[] arguments;
    private final Map<String, ?> extra;
    private final Reading reading;

    Evaluation(
        EvaluationContext shared,
        KeyText text,
        @Nullable Object[] arguments,
        Map<String, ?> extra,
        ExpressionRoot root) {
      super(shared, new TypedValue(root), CONFIGURATION);
      this.text = text;
      this.arguments = arguments;
      this.extra = extra;
      this.reading = root.reading;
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
          ? new TypedValue(join.finish(right, text, reading))
          : super.operate(operation, left, right);
    }
  }

  private interface Value {
    TypedValue of(@Nullable Object[] arguments, Reading reading, @Nullable Object result);
  }

  /** A boolean expression. */
  @FunctionalInterface
  public interface Condition {
    /** Returns its value for one call, which may be null. */
    @Nullable Boolean test(@Nullable Object[] arguments, Reading reading, @Nullable Object result);
  }
}

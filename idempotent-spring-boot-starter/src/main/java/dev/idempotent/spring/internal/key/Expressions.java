package dev.idempotent.spring.internal.key;

import dev.idempotent.spring.CallContext;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelCompilerMode;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;

/**
 * Parses and checks the SpEL in one method's annotation; a mistake is an {@link
 * IllegalArgumentException}.
 */
public final class Expressions {

  // Compiled expressions would bypass the null checks, and fail when an argument's class changes.
  static final SpelParserConfiguration CONFIGURATION =
      new SpelParserConfiguration(SpelCompilerMode.OFF, null);
  private static final SpelExpressionParser PARSER = new SpelExpressionParser(CONFIGURATION);

  private final Parameters parameters;
  private final BeanFactory beans;
  private final Callers callers;
  private final ClassLoader classLoader;

  /** Takes parameter names from the declarations of one method, the first taking precedence. */
  public Expressions(List<Method> declarations, BeanFactory beans, Callers callers) {
    this.parameters = new Parameters(declarations);
    this.beans = beans;
    this.callers = callers;
    this.classLoader = declarations.get(0).getDeclaringClass().getClassLoader();
  }

  /** Returns the expression that gives a call's key. */
  public KeyExpression key(String source) {
    SpelExpression expression = parse("key", source);
    new ExpressionCheck("key", parameters, beans).ofKey(expression.getAST());
    StandardEvaluationContext shared = sharedContext();

    return new KeyExpression(
        expression,
        (arguments, context) ->
            new Evaluation(
                shared, parameters, arguments, Map.of(), new ExpressionRoot(context, callers)));
  }

  /** Returns a test of the arguments and, if {@code seesResult}, of {@code #result}. */
  public Condition condition(String attribute, String source, boolean seesResult) {
    SpelExpression expression = parse(attribute, source);
    new ExpressionCheck(attribute, parameters, beans).ofCondition(expression.getAST(), seesResult);
    StandardEvaluationContext shared = sharedContext();
    return (arguments, context, result) ->
        expression.getValue(
            new Evaluation(
                shared,
                parameters,
                arguments,
                seesResult ? Collections.singletonMap("result", result) : Map.of(),
                new ExpressionRoot(context, callers)),
            Boolean.class);
  }

  private static SpelExpression parse(String attribute, String source) {
    try {
      return PARSER.parseRaw(source);
    } catch (ParseException | IllegalStateException | IllegalArgumentException bad) {
      throw new IllegalArgumentException(
          attribute + " is not valid SpEL: " + bad.getMessage(), bad);
    }
  }

  private StandardEvaluationContext sharedContext() {
    StandardEvaluationContext context = new StandardEvaluationContext();
    context.setBeanResolver(new BeanFactoryResolver(beans));
    context.setTypeLocator(new StandardTypeLocator(classLoader));
    return context;
  }

  /** A boolean expression. */
  @FunctionalInterface
  public interface Condition {
    /** Returns its value for one call, which may be null. */
    @Nullable Boolean test(
        @Nullable Object[] arguments, CallContext context, @Nullable Object result);
  }
}

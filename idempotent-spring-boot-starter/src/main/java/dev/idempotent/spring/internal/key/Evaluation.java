package dev.idempotent.spring.internal.key;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.ConstructorResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.OperatorOverloader;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypeComparator;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.TypedValue;

/** One call's variables, over a shared context whose reflection caches stay warm. */
final class Evaluation implements EvaluationContext {

  private final EvaluationContext shared;
  private final Parameters parameters;
  private final @Nullable Object[] arguments;
  private final Map<String, ?> extra;
  private final ExpressionRoot root;

  Evaluation(
      EvaluationContext shared,
      Parameters parameters,
      @Nullable Object[] arguments,
      Map<String, ?> extra,
      ExpressionRoot root) {
    this.shared = shared;
    this.parameters = parameters;
    this.arguments = arguments;
    this.extra = extra;
    this.root = root;
  }

  ExpressionRoot root() {
    return root;
  }

  @Override
  public TypedValue getRootObject() {
    return new TypedValue(root);
  }

  @Override
  public @Nullable Object lookupVariable(String name) {
    return extra.containsKey(name) ? extra.get(name) : arguments[parameters.position(name)];
  }

  @Override
  public void setVariable(String name, @Nullable Object value) {
    throw new UnsupportedOperationException("Assignments are refused at start-up");
  }

  @Override
  public List<PropertyAccessor> getPropertyAccessors() {
    return shared.getPropertyAccessors();
  }

  @Override
  public List<ConstructorResolver> getConstructorResolvers() {
    return shared.getConstructorResolvers();
  }

  @Override
  public List<MethodResolver> getMethodResolvers() {
    return shared.getMethodResolvers();
  }

  @Override
  public @Nullable BeanResolver getBeanResolver() {
    return shared.getBeanResolver();
  }

  @Override
  public TypeLocator getTypeLocator() {
    return shared.getTypeLocator();
  }

  @Override
  public TypeConverter getTypeConverter() {
    return shared.getTypeConverter();
  }

  @Override
  public TypeComparator getTypeComparator() {
    return shared.getTypeComparator();
  }

  @Override
  public OperatorOverloader getOperatorOverloader() {
    return shared.getOperatorOverloader();
  }
}

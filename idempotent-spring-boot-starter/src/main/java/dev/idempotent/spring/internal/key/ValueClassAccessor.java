package dev.idempotent.spring.internal.key;

import dev.idempotent.spring.internal.compat.KotlinTypes;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypedValue;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Lets {@code #id.value} read a Kotlin value class. At run time such an argument or property is the
 * bare value, so its property is itself. SpEL asks this after its own accessor has found nothing.
 */
final class ValueClassAccessor implements PropertyAccessor {
  private final Supplier<Set<Field>> fields;

  ValueClassAccessor(Method method) {
    this.fields = SingletonSupplier.of(() -> KotlinTypes.valueClassFields(method));
  }

  @Override
  public Class<?> @Nullable [] getSpecificTargetClasses() {
    return null;
  }

  @Override
  public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
    return target != null
        && fields.get().stream()
            .anyMatch(
                field ->
                    field.getName().equals(name)
                        && ClassUtils.isAssignableValue(field.getType(), target));
  }

  @Override
  public TypedValue read(EvaluationContext context, @Nullable Object target, String name)
      throws AccessException {
    // SpEL keeps an accessor for the next call, and looks again if it throws.
    if (!canRead(context, target, name)) {
      throw new AccessException("No value class has the property " + name);
    }
    return new TypedValue(target);
  }

  @Override
  public boolean canWrite(EvaluationContext context, @Nullable Object target, String name) {
    return false;
  }

  @Override
  public void write(
      EvaluationContext context, @Nullable Object target, String name, @Nullable Object value)
      throws AccessException {
    throw new AccessException("A value class cannot be changed");
  }
}

package dev.idempotent.spring.internal.key;

import static java.util.Objects.requireNonNull;

import dev.idempotent.spring.internal.compat.KotlinTypes;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.ConstructorReference;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpDec;
import org.springframework.expression.spel.ast.OpInc;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds, at start-up, the mistakes that SpEL would turn into a null or an unstable key.
 *
 * @param positions of the parameters, by their names and then by {@code p0} and {@code a0}
 */
record ExpressionCheck(
    String attribute,
    boolean seesResult,
    Map<String, Integer> positions,
    List<Class<?>> types,
    @Nullable Method owner,
    BeanFactory beans) {

  private static final Pattern UNSTABLE_METHOD =
      Pattern.compile(
          "now|current.*|nanoTime|random.*|system(UTC|DefaultZone)?|next[A-Z].*|identityHashCode");
  private static final Pattern UNSTABLE_TYPE =
      Pattern.compile(
          "new ([\\w.]*Random\\(.*|([\\w.]+\\.)?(Date|GregorianCalendar|Object)\\(\\))|T\\(java.util.Calendar\\)");

  /** Within a projection or selection, a bare name belongs to the element and not to the root. */
  void check(SpelNode node, boolean onRoot) {
    if (node instanceof CompoundExpression) {
      check(node.getChild(0), onRoot);
      checkFirstStep(node.getChild(0), node.getChild(1));
      for (int i = 1; i < node.getChildCount(); i++) {
        checkChildren(node.getChild(i), onRoot);
        warnOfHashCode(node.getChild(i - 1), node.getChild(i));
      }
      return;
    }
    String text = node.toStringAST();
    if (node instanceof VariableReference) {
      checkVariable(text.substring(1));
    } else if (node instanceof FunctionReference) {
      throw mistake(
          "calls " + text + ", but there are no functions; call a bean, as in @name.method()");
    } else if (node instanceof Assign || node instanceof OpInc || node instanceof OpDec) {
      throw mistake("changes a value in " + text + "; to compare, write ==");
    } else if (node instanceof BeanReference
        && !beans.containsBean(text.substring(1).replace("'", ""))) {
      throw mistake("uses " + text + ", but there is no such bean");
    } else if ((node instanceof ConstructorReference || node instanceof TypeReference)
        && UNSTABLE_TYPE.matcher(text).matches()) {
      checkUnstable(text);
    } else if (onRoot) {
      checkRootMember(node);
    }
    checkChildren(node, onRoot);
  }

  private void checkChildren(SpelNode node, boolean onRoot) {
    for (int i = 0; i < node.getChildCount(); i++) {
      SpelNode child = node.getChild(i);
      boolean mapKey = node instanceof Indexer || (node instanceof InlineMap && i % 2 == 0);
      if (!(mapKey && child instanceof PropertyOrFieldReference)) {
        check(child, onRoot && !(node instanceof Projection || node instanceof Selection));
      }
    }
  }

  private void checkVariable(String name) {
    boolean builtIn =
        name.equals("root") || name.equals("this") || (seesResult && name.equals("result"));
    if (!builtIn && !positions.containsKey(name)) {
      throw mistake(
          "uses #"
              + name
              + ", which is unknown; "
              + (name.equals("result") ? "only releaseIf sees the result" : hint()));
    }
  }

  /** Says what could have been meant instead of an unknown name. */
  private String hint() {
    if (types.isEmpty()) {
      return "the method has no parameters";
    }
    List<String> names = List.copyOf(positions.keySet()).subList(0, types.size());
    return names.get(0).equals("p0")
        ? "the class was compiled without parameter names: compile with -parameters, or write #p0. In Kotlin the option is -java-parameters"
        : "the parameters are #" + String.join(", #", names);
  }

  private void checkRootMember(SpelNode node) {
    if ((node instanceof PropertyOrFieldReference property && !property.getName().equals("caller"))
        || (node instanceof MethodReference method
            && !(method.getName().equals("header") && node.getChildCount() == 1))) {
      throw mistake(
          "uses "
              + node.toStringAST()
              + ", which is unknown; write #name for a parameter, 'text' for text, caller or header('Name')");
    }
  }

  private void checkFirstStep(SpelNode start, SpelNode step) {
    String text = start.toStringAST();
    if (start instanceof VariableReference && positions.containsKey(text.substring(1))) {
      checkValueClass(text, requireNonNull(positions.get(text.substring(1))), step);
    }
    if (start instanceof TypeReference
        && step instanceof MethodReference method
        && UNSTABLE_METHOD.matcher(method.getName()).matches()) {
      checkUnstable(text + "." + step.toStringAST());
    } else if (text.equals("#root")) {
      checkRootMember(step);
    } else if (start instanceof VariableReference
        && step instanceof PropertyOrFieldReference property) {
      Integer position = positions.get(text.substring(1));
      Class<?> type = position == null ? Object.class : types.get(position);
      String name = property.getName();
      // Only a record is known to have no subclass with more properties.
      if (type.isRecord()
          && !ClassUtils.hasMethod(type, name)
          && BeanUtils.getPropertyDescriptor(type, name) == null
          && ReflectionUtils.findField(type, name) == null) {
        throw mistake(
            "uses "
                + text
                + "."
                + name
                + ", but "
                + type.getSimpleName()
                + " has no such property");
      }
    }
  }

  /** Of a Kotlin value class, only the bare value reaches the method. */
  private void checkValueClass(String variable, int position, SpelNode step) {
    Class<?> declared = owner == null ? null : KotlinTypes.valueClassOf(owner, position);
    String name =
        step instanceof PropertyOrFieldReference property
            ? property.getName()
            : step instanceof MethodReference method ? method.getName() : null;
    Class<?> bare = types.get(position);
    if (declared != null
        && declared != bare
        && name != null
        && !hasMember(ClassUtils.resolvePrimitiveIfNecessary(bare), name)
        && hasMember(declared, name)
        && ReflectionUtils.findField(declared, name) == null) {
      throw mistake(
          "uses "
              + variable
              + "."
              + name
              + ", but of the value class "
              + declared.getSimpleName()
              + " only the value is there at run time; write "
              + variable
              + " or the value's property");
    }
  }

  /** Kotlin gives the methods of a value class a suffix, as in {@code getShort-impl}. */
  private static boolean hasMember(Class<?> type, String name) {
    return Stream.of(type.getMethods())
        .anyMatch(each -> each.getName().matches("(?i)(get|is)?" + Pattern.quote(name) + "(-.*)?"));
  }

  private void warnOfHashCode(SpelNode target, SpelNode step) {
    if (attribute.equals("key")
        && step instanceof MethodReference method
        && method.getName().matches(target instanceof TypeReference ? "hash(Code)?" : "hashCode")) {
      LogFactory.getLog(ExpressionCheck.class)
          .warn(
              "A key calls "
                  + step.toStringAST()
                  + ", whose 32 bits different calls can share, and then the second is refused. Write the values themselves, as in {#a, #b}.");
    }
  }

  private void checkUnstable(String text) {
    if (!attribute.matches("condition|releaseIf")) {
      throw mistake(
          "reads the clock or a random source in "
              + text
              + ", so a duplicate would get another key; use a value that the caller sends");
    }
  }

  private IllegalArgumentException mistake(String what) {
    return new IllegalArgumentException(attribute + " " + what);
  }
}

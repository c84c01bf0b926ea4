package dev.idempotent.spring.internal.key;

import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The names by which expressions know a method's arguments. */
final class Parameters {

  private final Map<String, Integer> positions = new LinkedHashMap<>();
  private final Class<?>[] types;
  private final boolean namesCompiledOut;

  Parameters(List<Method> declarations) {
    types = declarations.get(declarations.size() - 1).getParameterTypes();
    for (Method declaration : declarations) {
      Parameter[] parameters = declaration.getParameters();
      for (int i = 0; i < parameters.length; i++) {
        if (parameters[i].isNamePresent()) {
          positions.putIfAbsent(parameters[i].getName(), i);
        }
      }
    }
    namesCompiledOut = positions.isEmpty() && types.length > 0;
    for (int i = 0; i < types.length; i++) {
      positions.putIfAbsent("p" + i, i);
      positions.putIfAbsent("a" + i, i);
    }
  }

  /** Returns -1 if there is no such parameter. */
  int position(String name) {
    return positions.getOrDefault(name, -1);
  }

  Class<?> type(String name) {
    return position(name) < 0 ? Object.class : types[position(name)];
  }

  /** Says what could have been meant instead of an unknown name. */
  String hint() {
    if (namesCompiledOut) {
      return "the class was compiled without parameter names: compile with -parameters, or write #p0";
    }
    return types.length == 0
        ? "the method has no parameters"
        : positions.keySet().stream()
            .limit(types.length)
            .collect(Collectors.joining(", #", "the parameters are #", ""));
  }
}

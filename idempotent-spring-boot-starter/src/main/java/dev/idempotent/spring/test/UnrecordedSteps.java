package dev.idempotent.spring.test;

import dev.idempotent.spring.internal.tx.Resumption;
import java.lang.reflect.Type;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Stands in for the database in a slice that has none: every attempt runs every step. */
final class UnrecordedSteps implements Resumption.Steps {
  private final Map<String, @Nullable Object> results =
      Collections.synchronizedMap(new HashMap<>());
  private final String key;

  UnrecordedSteps(String key) {
    this.key = key;
  }

  @Override
  public String key() {
    return key;
  }

  @Override
  public @Nullable Object local(String name, Type type, Callable<?> work) throws Exception {
    Object result = work.call();
    results.put(name, result);
    return result;
  }

  @Override
  public @Nullable Object remote(String name, Type type, Callable<?> work) throws Exception {
    return local(name, type, work);
  }

  @Override
  public @Nullable Object resultOf(String name, Type type) {
    return results.get(name);
  }
}

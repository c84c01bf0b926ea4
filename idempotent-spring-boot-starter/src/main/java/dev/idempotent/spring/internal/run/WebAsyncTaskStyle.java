package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Guard;
import java.lang.reflect.Field;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.context.request.async.WebAsyncTask;

/** A method that returns a {@link WebAsyncTask}. */
public final class WebAsyncTaskStyle extends HolderStyle<WebAsyncTask<?>> {

  /** A task does not give its callbacks away, so a copy of it would lose them. */
  private static final Field CALLABLE =
      Objects.requireNonNull(ReflectionUtils.findField(WebAsyncTask.class, "callable"));

  public WebAsyncTaskStyle() {
    super(WebAsyncTask.class);
    ReflectionUtils.makeAccessible(CALLABLE);
  }

  @Override
  WebAsyncTask<?> holding(@Nullable Object result) {
    return new WebAsyncTask<>(() -> result);
  }

  @Override
  WebAsyncTask<?> follow(WebAsyncTask<?> task, Claim claim, Guard guard) {
    ReflectionUtils.setField(CALLABLE, task, new GuardedCallable(task.getCallable(), claim, guard));
    return task;
  }

  /** Keeps the field in a native image. */
  public static final class Hints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
      hints.reflection().registerField(CALLABLE);
    }
  }
}

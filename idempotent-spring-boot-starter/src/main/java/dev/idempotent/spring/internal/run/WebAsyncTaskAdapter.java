package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.internal.compat.LibraryMember;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.async.WebAsyncTask;

/** A {@link WebAsyncTask}, which is a {@link Callable} with a time-out and callbacks. */
record WebAsyncTaskAdapter(CallableAdapter callables) implements ResultAdapter {
  @Override
  public Object follow(Object holder, RunningCall call) {
    WebAsyncTask<?> task = (WebAsyncTask<?>) holder;
    // Changed in place: a task does not give its callbacks away, so a copy would lose them.
    LibraryMember.WEB_ASYNC_TASK_CALLABLE.set(task, callables.follow(task.getCallable(), call));
    return task;
  }

  @Override
  public Object holding(@Nullable Object result) {
    return new WebAsyncTask<>(() -> result);
  }
}

package dev.idempotent.spring.internal.compat;

import java.lang.reflect.Field;
import java.util.concurrent.Callable;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.context.request.async.WebAsyncTask;

/** Changes a task in place: it does not give its callbacks away, so a copy would lose them. */
public final class WebAsyncTasks {

  private WebAsyncTasks() {}

  /** Throws an {@link IllegalArgumentException} if this version of Spring does not allow that. */
  public static void probe() {
    LibraryMember.WEB_ASYNC_TASK_CALLABLE.probe();
  }

  /** Makes the task run other work. Call it before Spring MVC starts the task. */
  public static void replaceCallable(WebAsyncTask<?> task, Callable<?> work) {
    ReflectionUtils.setField((Field) LibraryMember.WEB_ASYNC_TASK_CALLABLE.probe(), task, work);
  }
}

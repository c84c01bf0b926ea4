package dev.idempotent.spring.internal.run;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ConditionFactory;

/** A piece of work whose end the test decides. Guarded methods find it by its id. */
public final class Job {

  private static final Map<String, Job> ALL = new ConcurrentHashMap<>();

  public final String id = UUID.randomUUID().toString();

  private final List<CompletableFuture<String>> runs = new CopyOnWriteArrayList<>();
  private final List<String> threads = new CopyOnWriteArrayList<>();
  private volatile boolean finishesAtOnce;

  public Job() {
    ALL.put(id, this);
  }

  /** Called by the work: starts a run and returns its end. */
  public static CompletableFuture<String> run(String id) {
    Job job = ALL.get(id);
    CompletableFuture<String> run =
        job.finishesAtOnce
            ? CompletableFuture.completedFuture("run " + (job.runs() + 1))
            : new CompletableFuture<>();
    job.threads.add(Thread.currentThread().getName());
    job.runs.add(run);
    return run;
  }

  public static boolean hasRun(String id) {
    return ALL.get(id).runs() > 0;
  }

  /** As {@link #run}, for work that blocks. */
  public static String runBlocking(String id) {
    try {
      return run(id).join();
    } catch (CompletionException failure) {
      throw (RuntimeException) failure.getCause();
    }
  }

  /** From now on, a run ends as it starts. */
  public Job quick() {
    finishesAtOnce = true;
    return this;
  }

  public int runs() {
    return runs.size();
  }

  public List<String> threads() {
    return threads;
  }

  public void awaitStart() {
    soon().until(() -> !runs.isEmpty());
  }

  /** Waits for the first run to start, and returns its end. */
  public CompletableFuture<String> started() {
    awaitStart();
    return runs.get(0);
  }

  /** Patient on a loaded machine, quick on an idle one. */
  public static ConditionFactory soon() {
    return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(10));
  }
}

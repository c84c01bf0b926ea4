package dev.idempotent.spring.internal.steps;

import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentCall;
import dev.idempotent.NotInFingerprint;
import dev.idempotent.OnDuplicate;
import java.util.concurrent.CompletableFuture;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Guarded methods whose work each test gives. */
class Scripted {
  interface Script {
    String run(IdempotentCall call) throws Exception;
  }

  @Idempotent(
      name = "replayed",
      key = "#key",
      resumable = true,
      onDuplicate = OnDuplicate.REPLAY,
      releaseIf = "#result == 'failed'")
  public String replayed(String key, int cents, @NotInFingerprint Script script) throws Exception {
    return script.run(IdempotentCall.current());
  }

  @Idempotent(name = "rejecting", key = "#key", resumable = true)
  public String rejecting(String key, int cents, @NotInFingerprint Script script) throws Exception {
    return script.run(IdempotentCall.current());
  }

  @Idempotent(name = "later", key = "#key", resumable = true, onDuplicate = OnDuplicate.REPLAY)
  public CompletableFuture<String> later(String key, @NotInFingerprint Script script) {
    IdempotentCall call = IdempotentCall.current();
    return new SimpleAsyncTaskExecutor().submitCompletable(() -> script.run(call));
  }

  @Idempotent(name = "plain", key = "#key")
  public String plain(String key, Script script) throws Exception {
    return script.run(IdempotentCall.current());
  }

  @Idempotent(name = "reactive", key = "#key")
  public Mono<String> reactive(String key) {
    return Mono.deferContextual(
            context -> Mono.just(context.get(IdempotentCall.class).keyFor("charge")))
        .subscribeOn(Schedulers.parallel());
  }
}

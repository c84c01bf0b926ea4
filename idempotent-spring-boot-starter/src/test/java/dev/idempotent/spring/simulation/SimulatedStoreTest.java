package dev.idempotent.spring.simulation;

import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.IdempotencyStoreContract;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;

/** The contract, through the simulated network, with the simulated clock kept up with the real. */
class SimulatedStoreTest extends IdempotencyStoreContract {
  private final Scheduler scheduler = new Scheduler(1, false);
  private final IdempotencyStore client =
      new SimulatedStore(scheduler, Bug.NONE).connect(new Instance("A", scheduler), true);
  private long lastCall = System.nanoTime();

  @Override
  protected IdempotencyStore store() {
    return (IdempotencyStore)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {IdempotencyStore.class},
            (proxy, method, arguments) -> send(() -> method.invoke(client, arguments)));
  }

  private synchronized Object send(Callable<Object> command) throws Exception {
    long now = System.nanoTime();
    scheduler.after(now - lastCall, () -> {});
    lastCall = now;
    scheduler.runToRest(Scheduler.NEVER);
    Object answer = command.call();
    scheduler.runToRest(Scheduler.NEVER);
    return answer;
  }
}

package dev.idempotent.spring.internal.messaging;

import dev.idempotent.internal.guard.JointWrite;
import dev.idempotent.spring.internal.tx.ManagerWatch;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The broker's transaction on a container's thread, as far as keys wait for it. It may span several
 * messages.
 */
final class BrokerTransaction {

  private static final ThreadLocal<@Nullable BrokerTransaction> OPEN = new ThreadLocal<>();

  /** One instance, so that a manager which many containers share gets one listener. */
  private static final Consumer<Boolean> ON_END = BrokerTransaction::endOutsideListeners;

  final Map<String, byte[]> receipts = new HashMap<>();
  final CompletableFuture<Boolean> committed = new CompletableFuture<>();

  private BrokerTransaction() {}

  static BrokerTransaction current() {
    BrokerTransaction open = OPEN.get();
    if (open == null || open.committed.isDone()) {
      open = new BrokerTransaction();
      OPEN.set(open);
    }
    return open;
  }

  /**
   * Lets a container's transaction manager end these. Returns false, with a warning, if it cannot.
   */
  static boolean follow(Object manager) {
    boolean followed = ManagerWatch.start(manager, ON_END);
    if (!followed) {
      LogFactory.getLog(BrokerTransaction.class)
          .warn(
              manager.getClass().getName()
                  + " does not tell how its transactions end, so a message is skipped even after a failed commit. Give the container the broker's own transaction manager.");
    }
    return followed;
  }

  /** Says that the Spring transaction on this thread, if any, is the broker's and no database's. */
  static void markSpringTransaction() {
    if (ThreadTransaction.CURRENT.isActive()) {
      ThreadTransaction.CURRENT.mark(BrokerTransaction.class);
    }
  }

  static boolean isSpringTransaction() {
    return ThreadTransaction.CURRENT.isMarked(BrokerTransaction.class);
  }

  /**
   * For a container without a manager, whose commit cannot be seen: commits in its place if keys
   * wait. The container's own commit then finds nothing left to do.
   */
  static <E extends Exception> void commit(Delivery.Listener<E> commit) throws E {
    BrokerTransaction open = OPEN.get();
    boolean committed = false;
    try {
      if (open != null && !open.receipts.isEmpty()) {
        commit.run();
      }
      committed = true;
    } finally {
      end(committed);
    }
  }

  /** A transaction that ends inside a listener is not the container's. */
  private static void endOutsideListeners(boolean committed) {
    if (Delivery.current() == null) {
      end(committed);
    }
  }

  static void end(boolean committed) {
    BrokerTransaction open = OPEN.get();
    OPEN.remove();
    if (open != null) {
      JointWrite.of(() -> open.committed.complete(committed));
    }
  }
}

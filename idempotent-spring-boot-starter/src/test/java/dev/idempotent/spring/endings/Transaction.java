package dev.idempotent.spring.endings;

import org.springframework.transaction.annotation.Propagation;

/**
 * The transaction in which the work runs. It is a reactive one for a publisher, and else a blocking
 * one. A handler's caller is a filter.
 */
enum Transaction {
  NO_TRANSACTION(null),
  /** The method's own. For a block, one that the block begins. */
  OWN(Propagation.REQUIRED),
  /** The same, with {@code @EnableTransactionManagement(order = 0)}. */
  OWN_AT_ORDER_0(Propagation.REQUIRED),
  /** The caller's, of which the method knows nothing. It is the caller who sets rollback-only. */
  CALLERS(null),
  /** The caller's, which the {@code @Transactional} method joins. The method sets rollback-only. */
  JOINED(Propagation.REQUIRED),
  /** The method's own, inside a caller's that then rolls back. */
  REQUIRES_NEW(Propagation.REQUIRES_NEW),
  /** A blocking one of the caller's, in which a publisher is subscribed to. */
  BLOCKING_CALLERS(null);

  /** What the method's {@code @Transactional} says, or null if it has none. */
  final Propagation declared;

  Transaction(Propagation declared) {
    this.declared = declared;
  }

  boolean callerHasOne() {
    return this == CALLERS || this == JOINED || this == REQUIRES_NEW || this == BLOCKING_CALLERS;
  }
}

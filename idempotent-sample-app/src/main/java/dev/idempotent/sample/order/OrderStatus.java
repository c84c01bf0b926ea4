package dev.idempotent.sample.order;

public enum OrderStatus {
  PENDING_PAY,
  PAID,
  CANCELLED,
  SHIPPED,
  REFUNDED,
  COMPLETED,
  RETURNED;

  boolean mayBecome(OrderStatus next) {
    return switch (this) {
      case PENDING_PAY -> next == PAID || next == CANCELLED;
      case PAID -> next == SHIPPED || next == REFUNDED;
      case SHIPPED -> next == COMPLETED || next == RETURNED;
      case CANCELLED, REFUNDED, COMPLETED, RETURNED -> false;
    };
  }
}

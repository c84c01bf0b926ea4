package dev.idempotent.spring.internal.tx;

import static dev.idempotent.spring.internal.compat.LibraryMember.HIBERNATE_CONNECTION;
import static dev.idempotent.spring.internal.compat.LibraryMember.HIBERNATE_COORDINATOR;
import static dev.idempotent.spring.internal.compat.LibraryMember.HIBERNATE_DISCONNECT;
import static dev.idempotent.spring.internal.compat.LibraryMember.JPA_DELEGATE;
import static dev.idempotent.spring.internal.compat.LibraryMember.JPA_OPEN_SESSION;

import java.util.stream.Stream;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * The Hibernate session that open-in-view keeps for a whole request. Once it has used a connection
 * it holds on to it, and so would through a slow remote step.
 */
final class OpenSession {
  private OpenSession() {}

  static boolean canDisconnect() {
    ClassLoader loader = OpenSession.class.getClassLoader();
    return Stream.of("org.hibernate.Session", "org.springframework.orm.jpa.EntityManagerHolder")
            .allMatch(type -> ClassUtils.isPresent(type, loader))
        && Stream.of(
                JPA_OPEN_SESSION,
                JPA_DELEGATE,
                HIBERNATE_COORDINATOR,
                HIBERNATE_CONNECTION,
                HIBERNATE_DISCONNECT)
            .allMatch(
                member ->
                    member.isPresentElseWarn(
                        "set spring.jpa.open-in-view=false, or a request holds its connection during remote steps"));
  }

  /**
   * Gives this thread's connections back to the pool. A session takes another when it needs one.
   */
  static void disconnect() {
    for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
      Object session =
          JPA_OPEN_SESSION.isIn(resource)
              ? JPA_DELEGATE.call(JPA_OPEN_SESSION.call(resource))
              : null;
      if (HIBERNATE_COORDINATOR.isIn(session)) {
        HIBERNATE_DISCONNECT.call(HIBERNATE_CONNECTION.call(HIBERNATE_COORDINATOR.call(session)));
      }
    }
  }
}

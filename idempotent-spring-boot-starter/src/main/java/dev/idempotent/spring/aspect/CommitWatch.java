package dev.idempotent.spring.aspect;

import dev.idempotent.guard.Claim;
import java.sql.SQLException;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Sees what cannot be seen from outside a method's own transaction: a return that is rolled back,
 * and an exception that comes from the commit and so may follow a success.
 */
public final class CommitWatch extends InnerAdvice {

  private final TransactionAttributeSource attributes =
      new AnnotationTransactionAttributeSource(false);

  @Override
  protected boolean appliesTo(AnnotatedMethod method) {
    return attributes.getTransactionAttribute(method.method(), method.beanClass()) != null;
  }

  @Override
  protected @Nullable Object proceed(MethodInvocation invocation, List<Claim> claims)
      throws Throwable {
    Object result = invocation.proceed();
    if (!claims.isEmpty() && TransactionSynchronizationManager.isActualTransactionActive()) {
      boolean undone = TransactionAspectSupport.currentTransactionStatus().isRollbackOnly();
      for (Claim claim : claims) {
        if (undone) {
          claim.undone();
        } else if (!claim.call().operation().durable()) {
          claim.keepOn(CommitWatch::isLostConnection);
        }
      }
    }
    return result;
  }

  /** A database that refuses a commit says why. SQL states 08 and 57P mean that it was gone. */
  private static boolean isLostConnection(Throwable cause) {
    if (!(cause instanceof SQLException failure)) {
      return false;
    }
    String state = failure.getSQLState();
    return state == null || state.startsWith("08") || state.startsWith("57P");
  }
}

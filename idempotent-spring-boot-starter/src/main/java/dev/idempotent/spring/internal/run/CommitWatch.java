package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Claim;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Sees what cannot be seen from outside a method's own transaction: a return that is rolled back,
 * and a commit that stands although an exception or the caller's rollback follows it.
 */
public final class CommitWatch extends InnerAdvice {

  private final TransactionAttributeSource attributes =
      new AnnotationTransactionAttributeSource(false);

  @Override
  protected boolean appliesTo(AnnotatedMethod method) {
    return attributes.getTransactionAttribute(method.method(), method.beanClass()) != null
        && !BlockingStyle.endsLater(method);
  }

  @Override
  protected @Nullable Object proceed(MethodInvocation invocation, List<Claim> claims)
      throws Throwable {
    Object result = invocation.proceed();
    if (claims.isEmpty() || !TransactionSynchronizationManager.isActualTransactionActive()) {
      return result;
    }
    TransactionStatus transaction = TransactionAspectSupport.currentTransactionStatus();
    // Set on each attempt, since advice between the guard and the transaction may retry.
    claims.forEach(claim -> claim.undone(transaction.isRollbackOnly()));
    if (transaction.isNewTransaction()
        && TransactionSynchronizationManager.isSynchronizationActive()) {
      TransactionSynchronizationManager.registerSynchronization(new Commit(claims));
    }
    return result;
  }

  private record Commit(List<Claim> claims) implements TransactionSynchronization {
    /** Unlike afterCommit, this is called even if another callback has thrown. */
    @Override
    public void afterCompletion(int status) {
      if (status == STATUS_COMMITTED && claims.stream().noneMatch(Claim::isDuplicate)) {
        // A durable call's retry asks the database, which has the result too.
        claims.stream()
            .filter(claim -> !claim.call().operation().durable())
            .forEach(Claim::committed);
      }
    }
  }
}

package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.InnerAdvice;
import java.util.List;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Runs durable calls between the writing and the settling of their row. */
public final class DurableAdvice extends InnerAdvice {

  private final Supplier<DurableRecords> records;

  public DurableAdvice(Supplier<DurableRecords> records) {
    this.records = records;
  }

  @Override
  protected boolean appliesTo(AnnotatedMethod method) {
    return method.annotations().stream()
        .anyMatch(annotation -> Boolean.TRUE.equals(annotation.getValue("durable").orElse(null)));
  }

  @Override
  protected @Nullable Object proceed(MethodInvocation invocation, List<Claim> claims)
      throws Throwable {
    if (claims.isEmpty()) {
      return invocation.proceed();
    }
    Claim claim = claims.get(0);
    List<Claim> inner = claims.subList(1, claims.size());
    if (!claim.call().operation().durable()) {
      return proceed(invocation, inner);
    }
    DurableRecord record = records.get().recordOf(claim);
    if (!record.insert()) {
      // Returning spares the caller's transaction, but other guards would take it for a success.
      if (inner.isEmpty()) {
        return null;
      }
      throw claim.call().wording().error(ErrorCode.DUPLICATE_REQUEST, null);
    }
    Object result;
    try {
      result = proceed(invocation, inner);
    } catch (Throwable failure) {
      record.threw(failure);
      throw failure;
    }
    if (inner.stream().anyMatch(Claim::isDuplicate)) {
      record.delete();
    } else {
      record.returned(result);
    }
    return result;
  }
}

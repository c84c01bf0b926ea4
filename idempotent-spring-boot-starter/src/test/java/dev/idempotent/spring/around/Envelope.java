package dev.idempotent.spring.around;

import dev.idempotent.IdempotencyException;
import dev.idempotent.spring.ResultEnvelope;
import org.springframework.stereotype.Component;

// The guide's example.
@Component
class Envelope implements ResultEnvelope {
  @Override
  public boolean isFailure(Object value) {
    return value instanceof Result<?> result && !result.isSuccess();
  }

  @Override
  public Object wrap(IdempotencyException refusal) {
    return Result.fail(refusal.getStatus(), refusal.getMessage());
  }
}

package dev.idempotent.spring.around;

import dev.idempotent.IdempotencyException;
import dev.idempotent.spring.ResultEnvelope;
import org.springframework.stereotype.Component;

/** The READMEs' example. */
@Component
class Envelope implements ResultEnvelope {
  @Override
  public boolean isFailure(Object result) {
    return result instanceof R<?> r && !r.isSuccess();
  }

  @Override
  public Object wrap(IdempotencyException refusal) {
    return R.fail(refusal.getStatus(), refusal.getMessage());
  }
}

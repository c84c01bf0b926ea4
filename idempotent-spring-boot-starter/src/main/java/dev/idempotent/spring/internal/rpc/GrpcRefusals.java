package dev.idempotent.spring.internal.rpc;

import dev.idempotent.IdempotencyException;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import org.jspecify.annotations.Nullable;
import org.springframework.grpc.server.exception.GrpcExceptionHandler;

/** Gives a refusal a gRPC status. Spring gRPC asks it after the application's own handlers. */
public final class GrpcRefusals implements GrpcExceptionHandler {

  private static final Metadata.Key<String> CODE =
      Metadata.Key.of("idempotent-code", Metadata.ASCII_STRING_MARSHALLER);

  @Override
  public @Nullable StatusException handleException(Throwable thrown) {
    if (!(thrown instanceof IdempotencyException refusal)) {
      return null;
    }
    Metadata trailers = new Metadata();
    trailers.put(CODE, refusal.getCode());
    return status(refusal)
        .withDescription(refusal.getMessage())
        .withCause(refusal)
        .asException(trailers);
  }

  /** Clients retry ABORTED and UNAVAILABLE, so only refusals that will pass get those. */
  private static Status status(IdempotencyException refusal) {
    return switch (refusal.getCode()) {
      case "duplicate_request", "result_unavailable" -> Status.ALREADY_EXISTS;
      case "request_in_progress" -> Status.ABORTED;
      case "store_unavailable" -> Status.UNAVAILABLE;
      default -> refusal.getStatus() == 409 ? Status.FAILED_PRECONDITION : Status.INVALID_ARGUMENT;
    };
  }
}

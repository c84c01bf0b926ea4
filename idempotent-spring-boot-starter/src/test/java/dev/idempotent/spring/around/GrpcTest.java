package dev.idempotent.spring.around;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.spring.testing.TestApp;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.server.advice.GrpcAdvice;
import org.springframework.grpc.server.exception.GrpcExceptionHandler;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

@Tag("slow")
class GrpcTest {
  private static final Metadata.Key<String> CODE =
      Metadata.Key.of("idempotent-code", Metadata.ASCII_STRING_MARSHALLER);
  private static final MethodDescriptor<String, String> PAY =
      MethodDescriptor.newBuilder(new Text(), new Text())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("Payments/Pay")
          .build();

  private ConfigurableApplicationContext app;
  private ManagedChannel channel;

  @AfterEach
  void stop() {
    channel.shutdownNow();
    app.close();
  }

  @Test
  void aRefusalHasItsStatusMessageAndCode() {
    start(Payments.class, Service.class);
    assertThat(pay("1")).isEqualTo("paid");

    StatusRuntimeException duplicate = failureOf("1");
    assertThat(duplicate).hasMessage("ALREADY_EXISTS: 已支付");
    assertThat(duplicate.getTrailers().getAll(CODE)).containsExactly("duplicate_request");
    assertThat(failureOf("").getStatus().getCode()).isEqualTo(Code.INVALID_ARGUMENT);
    assertThat(failureOf("fail")).hasMessage("UNKNOWN");
    Map.of(
            ErrorCode.REQUEST_IN_PROGRESS, Code.ABORTED,
            ErrorCode.RESULT_UNAVAILABLE, Code.ALREADY_EXISTS,
            ErrorCode.OUTCOME_UNKNOWN, Code.FAILED_PRECONDITION,
            ErrorCode.KEY_REUSED, Code.INVALID_ARGUMENT,
            ErrorCode.STORE_UNAVAILABLE, Code.UNAVAILABLE)
        .forEach(
            (error, code) ->
                assertThat(failureOf(error.name()).getStatus().getCode()).isEqualTo(code));
  }

  @Test
  void theApplicationsHandlersWin() {
    start(Payments.class, Service.class, Handlers.class);
    pay("1");

    assertThat(failureOf("1").getStatus().getCode()).isEqualTo(Code.CANCELLED);
    assertThat(failureOf("").getStatus().getCode()).isEqualTo(Code.OUT_OF_RANGE);
    assertThat(failureOf("STORE_UNAVAILABLE").getStatus().getCode()).isEqualTo(Code.UNAVAILABLE);
  }

  private void start(Class<?>... beans) {
    app =
        TestApp.of(beans)
            .with("GrpcServer", "Ssl")
            .properties("spring.grpc.server.address=127.0.0.1", "spring.grpc.server.port=0")
            .start();
    int port = app.getBean(GrpcServerLifecycle.class).getPort();
    channel = ManagedChannelBuilder.forAddress("127.0.0.1", port).usePlaintext().build();
  }

  private String pay(String id) {
    return ClientCalls.blockingUnaryCall(channel, PAY, CallOptions.DEFAULT, id);
  }

  private StatusRuntimeException failureOf(String id) {
    return catchThrowableOfType(StatusRuntimeException.class, () -> pay(id));
  }

  static class Payments {
    @Idempotent(key = "#id", message = "已支付")
    String pay(String id) {
      if (id.equals("fail")) {
        throw new IllegalStateException("secret");
      }
      return "paid";
    }
  }

  record Service(Payments payments) implements BindableService {
    @Override
    public ServerServiceDefinition bindService() {
      return ServerServiceDefinition.builder("Payments")
          .addMethod(
              PAY,
              ServerCalls.asyncUnaryCall(
                  (id, reply) -> {
                    if (id.contains("_")) {
                      reply.onError(refusal(ErrorCode.valueOf(id)));
                    } else {
                      reply.onNext(payments.pay(id));
                      reply.onCompleted();
                    }
                  }))
          .build();
    }

    private static IdempotencyException refusal(ErrorCode error) {
      return new IdempotencyException(error.code(), error.status(), null, "Refused", null) {};
    }
  }

  @GrpcAdvice
  public static class Handlers {
    @org.springframework.grpc.server.advice.GrpcExceptionHandler
    public Status duplicate(DuplicateRequestException refusal) {
      return Status.CANCELLED;
    }

    @Bean
    GrpcExceptionHandler invalid() {
      return thrown ->
          thrown instanceof IdempotencyException refusal && refusal.getStatus() == 400
              ? Status.OUT_OF_RANGE.asException()
              : null;
    }
  }

  private static final class Text implements MethodDescriptor.Marshaller<String> {
    @Override
    public InputStream stream(String value) {
      return new ByteArrayInputStream(value.getBytes(UTF_8));
    }

    @Override
    public String parse(InputStream stream) {
      try {
        return new String(stream.readAllBytes(), UTF_8);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }
}

package com.example.outside.grpc;

import dev.idempotent.Idempotency;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.InputStream;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.grpc.server.exception.GrpcExceptionHandler;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

/** A gRPC service with empty messages, and a client that calls it twice. */
@Configuration
public class PayTwice {
  private static final MethodDescriptor<String, String> PAY =
      MethodDescriptor.newBuilder(new Empty(), new Empty())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("Payments/Pay")
          .build();

  @Bean
  BindableService payments(Idempotency idempotency) {
    ServerCalls.UnaryMethod<String, String> pay =
        (request, reply) -> {
          reply.onNext(idempotency.operation("pay").call("1", () -> ""));
          reply.onCompleted();
        };
    return () ->
        ServerServiceDefinition.builder("Payments")
            .addMethod(PAY, ServerCalls.asyncUnaryCall(pay))
            .build();
  }

  /** Before 1.1, Spring gRPC asks no handler unless the application has one. */
  @Bean
  GrpcExceptionHandler enableExceptionHandlers() {
    return exception -> null;
  }

  @Bean
  ApplicationRunner client(GrpcServerLifecycle server) {
    return args -> {
      ManagedChannel channel =
          ManagedChannelBuilder.forAddress("127.0.0.1", server.getPort()).usePlaintext().build();
      ClientCalls.blockingUnaryCall(channel, PAY, CallOptions.DEFAULT, "");
      try {
        ClientCalls.blockingUnaryCall(channel, PAY, CallOptions.DEFAULT, "");
      } catch (StatusRuntimeException refused) {
        System.out.println("grpc: " + refused.getStatus().getCode());
      }
      channel.shutdown();
    };
  }

  private static final class Empty implements MethodDescriptor.Marshaller<String> {
    @Override
    public InputStream stream(String value) {
      return InputStream.nullInputStream();
    }

    @Override
    public String parse(InputStream stream) {
      return "";
    }
  }
}

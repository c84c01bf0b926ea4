package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.rpc.GraphQlRefusals;
import dev.idempotent.spring.internal.rpc.GrpcRefusals;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;

/**
 * The errors that gRPC and GraphQL clients get. It comes last, because handlers without an order
 * are asked as they were registered, and the application's are to win. Before Spring gRPC 1.1, an
 * earlier handler would also switch on an interceptor that catches all the application's
 * exceptions.
 */
@AutoConfiguration
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
public final class IdempotentRpcAutoConfiguration {
  IdempotentRpcAutoConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      name = {
        "io.grpc.StatusException",
        "org.springframework.grpc.server.exception.GrpcExceptionHandler"
      })
  @Import(GrpcRefusals.class)
  static final class Grpc {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.graphql.execution.DataFetcherExceptionResolver")
  @Import(GraphQlRefusals.class)
  static final class GraphQl {}
}

/** Internal: our errors for gRPC and GraphQL clients. */
@NullMarked
package dev.idempotent.spring.internal.rpc;

import org.jspecify.annotations.NullMarked;

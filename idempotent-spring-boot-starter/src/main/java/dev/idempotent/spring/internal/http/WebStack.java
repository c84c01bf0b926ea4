package dev.idempotent.spring.internal.http;

import org.aopalliance.intercept.MethodInterceptor;

/** How a web stack records and replays a handler's responses. An application has one such bean. */
@FunctionalInterface
public interface WebStack {

  /** Returns what runs in place of the handler; an {@link IllegalArgumentException} refuses it. */
  MethodInterceptor interceptor(KeyedHandler handler);
}

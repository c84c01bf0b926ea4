package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Operation;
import org.aopalliance.intercept.MethodInterceptor;

/**
 * One annotation on one method, parsed.
 *
 * @param operation its effective settings
 * @param named whether the user chose the operation's name, and so may share it on purpose
 * @param interceptor what runs in place of the method
 */
public record GuardedMethod(Operation operation, boolean named, MethodInterceptor interceptor) {}

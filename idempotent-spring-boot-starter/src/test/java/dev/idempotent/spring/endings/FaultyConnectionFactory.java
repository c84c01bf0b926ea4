package dev.idempotent.spring.endings;

import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryMetadata;
import io.r2dbc.spi.R2dbcDataIntegrityViolationException;
import io.r2dbc.spi.R2dbcNonTransientResourceException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.reactivestreams.Publisher;
import org.springframework.aop.support.AopUtils;
import org.springframework.r2dbc.connection.ConnectionFactoryUtils;
import reactor.core.publisher.Mono;

/** Hands out real R2DBC connections whose commit can be made to fail as a database's does. */
record FaultyConnectionFactory(ConnectionFactory real) implements ConnectionFactory {

  /** Applies to the subscriber's transaction. */
  Mono<Void> failCommit(CommitFault fault) {
    return ConnectionFactoryUtils.getConnection(this)
        .doOnNext(connection -> ((CommitFault.Target) connection).failNextCommit(fault))
        .then();
  }

  @Override
  public Mono<Connection> create() {
    return Mono.from(real.create())
        .map(
            connection ->
                (Connection)
                    Proxy.newProxyInstance(
                        getClass().getClassLoader(),
                        new Class<?>[] {Connection.class, CommitFault.Target.class},
                        new Faults(connection)));
  }

  @Override
  public ConnectionFactoryMetadata getMetadata() {
    return real.getMetadata();
  }

  private static final class Faults implements InvocationHandler {
    private final Connection real;
    private volatile CommitFault next;
    private volatile boolean broken;

    Faults(Connection real) {
      this.real = real;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A connection equals only itself.
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
      String name = method.getName();
      if (name.equals("equals")) {
        return proxy == arguments[0];
      }
      if (name.equals("failNextCommit")) {
        next = (CommitFault) arguments[0];
        return null;
      }
      if (broken && name.equals("validate")) {
        return Mono.just(false);
      }
      if (broken && !name.equals("close") && method.getReturnType() == Publisher.class) {
        return Mono.error(new R2dbcNonTransientResourceException("Connection is closed", "08003"));
      }
      if (name.equals("commitTransaction") && next != null) {
        return failCommit();
      }
      return AopUtils.invokeJoinpointUsingReflection(real, method, arguments);
    }

    private Mono<Void> failCommit() {
      broken = next == CommitFault.REPLY_LOST;
      next = null;
      return Mono.from(broken ? real.commitTransaction() : real.rollbackTransaction())
          .then(
              Mono.error(
                  broken
                      ? new R2dbcNonTransientResourceException("Connection was reset", "08006")
                      : new R2dbcDataIntegrityViolationException(
                          "A deferred constraint is violated", "23505")));
    }
  }
}

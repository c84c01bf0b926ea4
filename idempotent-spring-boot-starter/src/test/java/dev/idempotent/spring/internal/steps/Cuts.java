package dev.idempotent.spring.internal.steps;

import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Numbers every point at which a payment can be cut: those that its code names, and both sides of
 * each statement and commit on its thread. A test says what happens at one of them.
 */
final class Cuts implements BeanPostProcessor {
  private static final ThreadLocal<Consumer<String>> ON_THREAD =
      ThreadLocal.withInitial(() -> point -> {});

  static void reach(String point) {
    ON_THREAD.get().accept(point);
  }

  /** Returns the points that the payment passes. */
  static List<String> of(Runnable payment) {
    List<String> points = new ArrayList<>();
    watching(points::add, Executors.callable(payment));
    return points;
  }

  static <T> T at(int point, Runnable fault, Callable<T> payment) {
    AtomicInteger next = new AtomicInteger();
    return watching(
        name -> {
          if (next.getAndIncrement() == point) {
            fault.run();
          }
        },
        payment);
  }

  static <T> T watching(Consumer<String> watcher, Callable<T> payment) {
    ON_THREAD.set(watcher);
    try {
      return payment.call();
    } catch (Exception failure) {
      throw failure instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(failure);
    } finally {
      ON_THREAD.remove();
    }
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    return bean instanceof DataSource source ? watched(DataSource.class, source) : bean;
  }

  private static <T> T watched(Class<T> type, Object target) {
    return type.cast(
        Proxy.newProxyInstance(
            Cuts.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              String name = method.getName();
              if (name.equals("equals")) {
                return proxy == arguments[0];
              }
              boolean sends = name.startsWith("execute") || name.equals("commit");
              if (sends) {
                reachInDriver("before " + name);
              }
              Object result = AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
              if (sends) {
                reachInDriver("before the reply to " + name);
              }
              boolean leadsToStatements =
                  name.equals("prepareStatement")
                      || (name.equals("getConnection") && !(target instanceof Statement));
              return leadsToStatements ? watched(method.getReturnType(), result) : result;
            }));
  }

  private static void reachInDriver(String point) throws SQLException {
    try {
      reach(point);
    } catch (Cut cut) {
      throw new SQLException("The connection was lost", "08006", cut);
    }
  }

  static void fail() {
    throw new Cut();
  }

  static final class Cut extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }
}

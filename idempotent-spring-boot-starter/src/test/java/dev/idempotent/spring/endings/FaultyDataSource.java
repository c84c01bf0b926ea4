package dev.idempotent.spring.endings;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import javax.sql.DataSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Hands out real connections whose commit can be made to fail as a database's does. */
final class FaultyDataSource extends DelegatingDataSource {

  FaultyDataSource(DataSource real) {
    super(real);
  }

  /** Applies to the transaction that runs on this thread. */
  void failCommit(CommitFault fault) {
    ((CommitFault.Target) DataSourceUtils.getConnection(this)).failNextCommit(fault);
  }

  @Override
  public Connection getConnection() throws SQLException {
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Connection.class, CommitFault.Target.class},
            new Faults(super.getConnection()));
  }

  private static final class Faults implements InvocationHandler {
    private static final Set<String> WORK_ON_A_BROKEN_CONNECTION =
        Set.of("close", "isClosed", "isValid", "hashCode", "toString");

    private final Connection real;
    private CommitFault next;
    private boolean broken;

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
      if (broken && !WORK_ON_A_BROKEN_CONNECTION.contains(name)) {
        throw new SQLException("This connection has been closed", "08003");
      }
      if (name.equals("commit") && next != null) {
        throw failCommit();
      }
      return AopUtils.invokeJoinpointUsingReflection(real, method, arguments);
    }

    private SQLException failCommit() throws SQLException {
      broken = next == CommitFault.REPLY_LOST;
      next = null;
      if (broken) {
        real.commit();
        real.close();
        return new SQLException("An I/O error occurred while sending to the backend", "08006");
      }
      real.rollback();
      return new SQLException("A deferred constraint is violated", "23505");
    }
  }
}

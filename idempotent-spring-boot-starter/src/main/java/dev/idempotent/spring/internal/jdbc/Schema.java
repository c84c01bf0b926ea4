package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.spring.internal.policy.IdempotentProperties.InitializeSchema;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.datasource.init.ScriptException;

/** Makes sure at start-up that the table is there. */
final class Schema {

  private Schema() {}

  static void require(Connection connection, Dialect dialect, Table table, InitializeSchema mode)
      throws SQLException {
    boolean embedded = dialect == Dialect.H2 && connection.getMetaData().getURL().contains(":mem:");
    boolean create =
        mode == InitializeSchema.ALWAYS || (mode == InitializeSchema.EMBEDDED && embedded);
    Exception problem = problem(connection, table);
    if (problem != null && create) {
      try {
        new ResourceDatabasePopulator(dialect.schema()).populate(connection);
        problem = problem(connection, table);
      } catch (ScriptException failure) {
        // Another instance may have been creating it in the same moment.
        problem = problem(connection, table) == null ? null : failure;
      }
    }
    if (problem != null) {
      throw new IllegalStateException(
          "The table "
              + Table.NAME
              + " is missing or cannot be read. Create it with classpath:"
              + dialect.schema().getPath()
              + " from the starter's jar"
              + (create ? "." : ", or set idempotent.jdbc.initialize-schema=always."),
          problem);
    }
  }

  private static @Nullable SQLException problem(Connection connection, Table table) {
    try {
      table.probe(connection);
      return null;
    } catch (SQLException failure) {
      return failure;
    }
  }
}

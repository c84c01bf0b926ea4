package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.spring.internal.policy.IdempotentProperties.InitializeSchema;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.datasource.init.ScriptException;

/**
 * The tables of one schema file.
 *
 * @param probe fails unless they are there with all their columns
 */
record Schema(String tables, String file, Database.Work<?> probe) {

  /** Makes sure at start-up that they are there. */
  void require(Connection connection, Dialect dialect, InitializeSchema mode) throws SQLException {
    boolean embedded = dialect == Dialect.H2 && connection.getMetaData().getURL().contains(":mem:");
    boolean create =
        mode == InitializeSchema.ALWAYS || (mode == InitializeSchema.EMBEDDED && embedded);
    Exception problem = problem(connection);
    if (problem != null && create) {
      try {
        new ResourceDatabasePopulator(dialect.file(file)).populate(connection);
        problem = problem(connection);
      } catch (ScriptException failure) {
        // Another instance may have been creating them in the same moment.
        problem = problem(connection) == null ? null : failure;
      }
    }
    if (problem != null) {
      throw new IllegalStateException(
          "The table "
              + tables
              + " is missing or cannot be read. Create it with classpath:"
              + dialect.file(file).getPath()
              + " from the starter's jar"
              + (create ? "." : ", or set idempotent.jdbc.initialize-schema=always."),
          problem);
    }
  }

  private @Nullable SQLException problem(Connection connection) {
    try {
      probe.on(connection);
      return null;
    } catch (SQLException failure) {
      return failure;
    }
  }
}

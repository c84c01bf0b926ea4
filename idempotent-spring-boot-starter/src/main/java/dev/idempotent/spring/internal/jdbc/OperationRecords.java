package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.apache.commons.logging.LogFactory;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Knows the databases that hold resumable operations. */
public final class OperationRecords {
  private final Databases databases;
  private final IdempotentProperties properties;
  private final Map<Database, OperationTables> inUse = new ConcurrentHashMap<>();

  OperationRecords(Databases databases, IdempotentProperties properties) {
    this.databases = databases;
    this.properties = properties;
  }

  /** Returns an operation's records, after making sure that the tables are there. */
  public Operations of(DataSource source, Operation operation) {
    Database database = databases.open(source, false);
    return new Operations(
        database, inUse.computeIfAbsent(database, this::ready), operation, properties);
  }

  private OperationTables ready(Database database) {
    if (database.source instanceof AbstractRoutingDataSource) {
      LogFactory.getLog(OperationRecords.class)
          .warn(
              "Resumable operations are finished and recovered only in the default target of a routing DataSource. Route them there, or give them a transaction manager of their own.");
    }
    OperationTables tables = new OperationTables(database.table);
    return database.here(
        connection -> {
          tables
              .schema()
              .require(connection, database.table.dialect, properties.jdbc().initializeSchema());
          return tables;
        });
  }
}

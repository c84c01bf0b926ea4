package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.store.IdempotencyStore;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;

/** The databases in use. None is touched before the store or a durable method asks for it. */
@DependsOnDatabaseInitialization
final class Databases implements AutoCloseable {

  /** The name of the bean that, if there is one, gives the store its connections. */
  static final String STORE_DATA_SOURCE = "idempotentDataSource";

  private final IdempotentProperties properties;
  private final Map<DataSource, Database> open = new HashMap<>();
  // Opening does I/O, which under a monitor would pin a virtual thread.
  private final Lock opening = new ReentrantLock();

  Databases(IdempotentProperties properties) {
    this.properties = properties;
  }

  /** Returns the store in this database; {@code dedicated} says that nothing else uses the pool. */
  IdempotencyStore store(DataSource source, boolean dedicated) {
    Database database = open(source, dedicated);
    if (!dedicated && !database.hasOwnPool()) {
      LogFactory.getLog(Databases.class)
          .warn(
              "The JDBC store shares the application's connections, so calls fail with store_unavailable while transactions hold them all. Give it a small pool of its own, as a bean named "
                  + STORE_DATA_SOURCE);
    }
    return new JdbcIdempotencyStore(database);
  }

  Database open(DataSource source, boolean dedicated) {
    opening.lock();
    try {
      return open.computeIfAbsent(source, unopened -> new Database(source, dedicated, properties));
    } finally {
      opening.unlock();
    }
  }

  @Override
  public void close() {
    opening.lock();
    try {
      open.values().forEach(Database::close);
    } finally {
      opening.unlock();
    }
  }
}

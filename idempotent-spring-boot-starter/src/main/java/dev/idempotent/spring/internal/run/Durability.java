package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Operation;
import org.springframework.beans.factory.BeanFactory;

/** The database record behind {@code durable}. It is a bean where the application has JDBC. */
public interface Durability {

  /** Readies the method for durable calls; an {@link IllegalArgumentException} refuses it. */
  void prepare(MethodTransaction transaction, Operation operation);

  /** Does so for a durable operation, after the checks that need no database. */
  static void prepareIfDurable(
      MethodTransaction transaction, Operation operation, boolean named, BeanFactory beans) {
    if (!operation.durable()) {
      return;
    }
    if (!named) {
      throw new IllegalArgumentException(
          "durable needs a name, since its rows outlive the names of classes; set name");
    }
    Durability durability = beans.getBeanProvider(Durability.class).getIfAvailable();
    if (durability == null) {
      throw new IllegalArgumentException(
          "durable needs a database; add spring-boot-starter-jdbc and a DataSource");
    }
    durability.prepare(transaction, operation);
  }
}

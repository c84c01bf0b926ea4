package dev.idempotent.faults;

import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.TcpProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Three instances, Redis with Sentinel and PostgreSQL, with a proxy on every way between them. */
final class Deployment implements AutoCloseable {

  private final DatabaseServer database = DatabaseServer.postgres().newDatabase();
  private final JdbcTemplate direct =
      new JdbcTemplate(
          new DriverManagerDataSource(
              database.jdbcUrl(), database.username(), database.password()));

  final TcpProxy databaseProxy = TcpProxy.to(database.host(), database.port());
  final RedisSet redis = new RedisSet();
  private final List<Instance> instances;

  Deployment() {
    direct.execute("CREATE TABLE ledger (payment bigint, request int, ran_at bigint)");
    List<String> properties = new ArrayList<>(redis.properties());
    properties.addAll(
        List.of(
            "server.address=" + Ports.HOST,
            "spring.datasource.url="
                + database.jdbcUrl().replace(":" + database.port(), ":" + databaseProxy.port()),
            "spring.datasource.username=" + database.username(),
            "spring.datasource.hikari.connection-timeout=5000",
            "spring.data.redis.timeout=2s",
            "spring.data.redis.repositories.enabled=false",
            "idempotent.ttl=1h",
            "idempotent.jdbc.initialize-schema=always",
            "idempotent.operations.header.on-store-failure=proceed",
            "logging.level.root=error"));
    instances = Stream.generate(() -> new Instance(properties)).limit(3).toList();
    instances.forEach(Instance::ready);
  }

  List<Instance> up() {
    return instances.stream().filter(Instance::isUp).toList();
  }

  /** Returns one of the instances that are up, of which there is always one. */
  Instance pick(RandomGenerator random) {
    List<Instance> up = up();
    return up.get((int) (random.nextDouble() * up.size()));
  }

  List<Checker.Row> ledger() {
    return direct.query(
        "SELECT payment, request, ran_at FROM ledger",
        (row, number) -> new Checker.Row(row.getLong(1), row.getInt(2), row.getLong(3)));
  }

  @Override
  public void close() {
    instances.forEach(Instance::close);
    databaseProxy.close();
    redis.close();
  }
}

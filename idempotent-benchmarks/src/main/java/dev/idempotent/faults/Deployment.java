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

/** Three instances, Redis with Sentinel, PostgreSQL and a provider, with proxies between them. */
final class Deployment implements AutoCloseable {

  private final DatabaseServer database = DatabaseServer.postgres().newDatabase();
  private final JdbcTemplate direct =
      new JdbcTemplate(
          new DriverManagerDataSource(
              database.jdbcUrl(), database.username(), database.password()));

  final TcpProxy databaseProxy = TcpProxy.to(database.host(), database.port());
  final RedisSet redis = new RedisSet();
  final Provider provider = new Provider();
  private final List<Instance> instances;

  Deployment() {
    direct.execute("CREATE TABLE ledger (payment bigint, request int, ran_at bigint)");
    direct.execute("CREATE TABLE opened (payment bigint, request int)");
    direct.execute("CREATE TABLE closed (payment bigint, request int, charge int, receipt serial)");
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
            "idempotent.recovery.after=3s",
            "provider.url=http://" + provider.proxy.host() + ":" + provider.proxy.port(),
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

  List<CardChecker.Opened> opened() {
    return direct.query(
        "SELECT payment, request FROM opened",
        (row, number) -> new CardChecker.Opened(row.getLong(1), row.getInt(2)));
  }

  List<CardChecker.Closed> closed() {
    return direct.query(
        "SELECT payment, request, charge, receipt FROM closed",
        (row, number) ->
            new CardChecker.Closed(row.getLong(1), row.getInt(2), row.getInt(3), row.getInt(4)));
  }

  List<String> unfinishedKeys() {
    return direct.query(
        "SELECT key_text FROM idempotent_operation WHERE state = 'U'",
        (row, number) -> row.getString(1));
  }

  /** Ends the instances, so that the tables and the provider's ledger stand still. */
  void stopInstances() {
    instances.forEach(Instance::close);
  }

  @Override
  public void close() {
    stopInstances();
    provider.close();
    databaseProxy.close();
    redis.close();
  }
}

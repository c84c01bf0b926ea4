package dev.idempotent.servers;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A database on this JVM's PostgreSQL or MariaDB server, which does not wait for its disk. The
 * caller brings the JDBC driver.
 */
public final class DatabaseServer {
  private static final Map<String, DatabaseServer> shared = new ConcurrentHashMap<>();
  private static final AtomicInteger databases = new AtomicInteger();

  private final String scheme;
  private final int port;
  private final String database;
  private final String username;

  private DatabaseServer(String scheme, int port, String database, String username) {
    this.scheme = scheme;
    this.port = port;
    this.database = database;
    this.username = username;
  }

  public static DatabaseServer postgres() {
    return shared.computeIfAbsent(
        "postgresql",
        scheme ->
            new DatabaseServer(scheme, startPostgres(), "postgres", "postgres").newDatabase());
  }

  public static DatabaseServer mariadb() {
    return shared.computeIfAbsent(
        "mariadb",
        scheme -> new DatabaseServer(scheme, startMariadb(), "mysql", "root").newDatabase());
  }

  /** A further server with these arguments. It too lasts as long as the JVM. */
  public static DatabaseServer ownMariadb(String... extraArgs) {
    return new DatabaseServer("mariadb", startMariadb(extraArgs), "mysql", "root").newDatabase();
  }

  /** MySQL, if the setting {@code mysql.program} names its {@code mysqld}, and else MariaDB. */
  public static DatabaseServer mysqlOrMariadb() {
    return Settings.get("mysql.program")
        .map(
            program ->
                shared.computeIfAbsent(
                    "mysql",
                    scheme ->
                        new DatabaseServer(scheme, startMysql(program), "mysql", "root")
                            .newDatabase()))
        .orElseGet(DatabaseServer::mariadb);
  }

  /** An empty database on the same server. */
  public DatabaseServer newDatabase() {
    String name = "test_" + databases.incrementAndGet();
    try (Connection connection = DriverManager.getConnection(jdbcUrl(), username, password());
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + name);
    } catch (SQLException e) {
      throw new IllegalStateException("Could not create a database through " + jdbcUrl(), e);
    }
    return new DatabaseServer(scheme, port, name, username);
  }

  public String jdbcUrl() {
    return "jdbc:%s://%s:%d/%s".formatted(scheme, host(), port, database);
  }

  /** What makes this a Spring Boot application's database, each as {@code name=value}. */
  public List<String> properties() {
    return List.of(
        "spring.datasource.url=" + jdbcUrl(),
        "spring.datasource.username=" + username(),
        "spring.datasource.password=" + password());
  }

  public String host() {
    return Ports.HOST;
  }

  public int port() {
    return port;
  }

  public String username() {
    return username;
  }

  public String password() {
    return "";
  }

  private static int startPostgres() {
    int port = Ports.free();
    List<String> tuning = List.of("--fsync=off", "--full_page_writes=off", "--max_connections=300");
    if (Container.engineAnswers()) {
      Container.start(
          "postgres:15", port, 5432, Map.of("POSTGRES_HOST_AUTH_METHOD", "trust"), tuning);
      return port;
    }
    Path directory = Scratch.directory("postgres");
    if (Programs.isRoot()) {
      Programs.run(Programs.find("chown", "coreutils"), "nobody", directory.toString());
    }
    List<String> init =
        List.of(
            "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync");
    postgresProgram("initdb", directory, init).awaitSuccess();
    List<String> args = new ArrayList<>(tuning);
    args.addAll(List.of("-h", Ports.HOST, "-p", String.valueOf(port), "-k", ""));
    Child server = postgresProgram("postgres", directory, args);
    // Killed outright, it would leave its shared memory behind.
    Scratch.atExit(
        () -> {
          server.signal("QUIT");
          server.awaitExit();
        });
    server.awaitLine("ready to accept connections");
    return port;
  }

  private static Child postgresProgram(String name, Path directory, List<String> args) {
    List<String> command = new ArrayList<>();
    if (Programs.isRoot()) {
      command.add(Programs.find("setpriv", "util-linux").toString());
      command.addAll(List.of("--reuid=nobody", "--regid=65534", "--clear-groups"));
    }
    command.add(Programs.find(name, "postgresql").toString());
    command.addAll(args);
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().putAll(Map.of("PGDATA", directory + "/data", "LC_ALL", "C"));
    return new Child(builder);
  }

  private static int startMysql(String program) {
    int port = Ports.free();
    Path mysqld = Programs.find(program, "mysql-server");
    Path directory = Scratch.directory("mysql");
    List<String> args =
        new ArrayList<>(
            List.of(
                "--no-defaults",
                "--datadir=" + directory + "/data",
                "--innodb-flush-log-at-trx-commit=0",
                "--sync-binlog=0",
                "--skip-innodb-doublewrite",
                "--innodb-buffer-pool-size=512M",
                "--max-connections=300",
                "--mysqlx=OFF",
                "--bind-address=" + Ports.HOST,
                "--port=" + port,
                "--socket=" + directory + "/sock"));
    if (Programs.isRoot()) {
      args.add("--user=root");
    }
    new Child(
            Programs.command(
                mysqld, Stream.concat(args.stream(), Stream.of("--initialize-insecure")).toList()))
        .awaitSuccess();
    new Child(Programs.command(mysqld, args)).awaitLine("ready for connections");
    return port;
  }

  private static int startMariadb(String... extraArgs) {
    int port = Ports.free();
    List<String> tuning =
        new ArrayList<>(
            List.of(
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-log-file-size=16M",
                "--skip-innodb-doublewrite",
                "--character-set-server=utf8mb4",
                "--max-connections=300"));
    tuning.addAll(List.of(extraArgs));
    if (Container.engineAnswers()) {
      Container.start(
          "mariadb:10.11", port, 3306, Map.of("MARIADB_ALLOW_EMPTY_ROOT_PASSWORD", "1"), tuning);
      return port;
    }
    Path directory = Scratch.directory("mariadb");
    List<String> args = new ArrayList<>(List.of("--no-defaults", "--datadir=" + directory));
    args.addAll(tuning);
    if (Programs.isRoot()) {
      args.add("--user=root");
    }
    List<String> init = new ArrayList<>(args);
    init.addAll(
        List.of(
            "--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve"));
    new Child(Programs.command(Programs.find("mariadb-install-db", "mariadb-server"), init))
        .awaitSuccess();
    args.addAll(
        List.of(
            "--bind-address=" + Ports.HOST, "--port=" + port, "--socket=" + directory + "/sock"));
    new Child(Programs.command(Programs.find("mariadbd", "mariadb-server"), args))
        .awaitLine("ready for connections");
    return port;
  }
}

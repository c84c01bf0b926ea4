package dev.idempotent.compatibility.release;

import dev.idempotent.servers.Child;
import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.Programs;
import dev.idempotent.servers.RedisServer;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.util.function.SingletonSupplier;

/**
 * A deployment that is half done: the same classes, compiled against the release, run in one JVM on
 * the release's jars and in another on today's. They share their servers. It starts once for all
 * gates, and ends with the tests' JVM.
 */
final class Deployment {
  static final String USER = "buyer";
  static final String PASSWORD = UUID.randomUUID().toString();

  private static final Path SOURCES = Path.of("src/main/java/com/example/upgraded");
  private static final String MAIN_CLASS = "com.example.upgraded.UpgradedApplication";

  /** A future keeps a failure too, so a start that fails is not tried again by every test. */
  private static final Supplier<CompletableFuture<Deployment>> shared =
      SingletonSupplier.of(() -> CompletableFuture.supplyAsync(Deployment::start, Runnable::run));

  final RedisServer redis = RedisServer.start();
  final EmbeddedKafkaKraftBroker kafka =
      new EmbeddedKafkaKraftBroker(1, 1, topic(Version.RELEASE), topic(Version.TODAY));

  private final DatabaseServer database;
  private final DatabaseServer storeDatabase;
  private final Map<Version, Child> jvms = new EnumMap<>(Version.class);

  private Deployment() throws IOException {
    CompletableFuture<Void> broker = CompletableFuture.runAsync(kafka::afterPropertiesSet);
    database = databaseWithReleasedTable();
    storeDatabase = databaseWithReleasedTable();
    Path application = JdkTools.compile(SOURCES, Version.RELEASE.classPath());
    broker.join();
    for (Version version : Version.values()) {
      jvms.put(version, launch(application, version));
    }
    // Every setup is up before the first test, whose time-outs are then not spent on start-up.
    for (Version version : Version.values()) {
      for (Setup setup : Setup.values()) {
        instance(version, setup);
      }
    }
  }

  static Deployment get() {
    return shared.get().join();
  }

  static String topic(Version reader) {
    return "shipments-" + reader;
  }

  Child jvm(Version version) {
    return jvms.get(version);
  }

  Instance instance(Version version, Setup setup) {
    String line = jvm(version).awaitLine("port of " + setup.profile() + ": ");
    return new Instance(Integer.parseInt(line.substring(line.lastIndexOf(' ') + 1)), jvm(version));
  }

  /** The keys in Redis and in the JDBC store that hold this text. */
  List<String> storedKeys(String text) {
    List<String> rows =
        jdbc(storeDatabase)
            .queryForList(
                "SELECT key_text FROM idempotent_key WHERE key_text LIKE ?",
                String.class,
                "%" + text + "%");
    return Stream.concat(redisKeys(text), rows.stream()).toList();
  }

  /** Makes Redis and the JDBC store lose the keys that hold this text. Durable rows stay. */
  void loseKeys(String text) {
    redisKeys(text).forEach(key -> redis.cli("DEL", key));
    jdbc(storeDatabase)
        .update("DELETE FROM idempotent_key WHERE key_text LIKE ?", "%" + text + "%");
  }

  private Stream<String> redisKeys(String text) {
    return redis.cli("KEYS", "idem:*" + text + "*").lines().filter(key -> !key.isBlank());
  }

  private Child launch(Path application, Version version) {
    List<String> args =
        new ArrayList<>(
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms512m", "-Xmx1g"));
    Stream.of(
            "spring.config.location=" + Path.of("src/test/resources/upgraded.yml").toUri(),
            "server.address=" + Ports.HOST,
            "spring.data.redis.host=" + redis.host(),
            "spring.data.redis.port=" + redis.port(),
            "keys.url=" + storeDatabase.jdbcUrl(),
            "spring.kafka.bootstrap-servers=" + kafka.getBrokersAsString(),
            "shipments.topic=" + topic(version),
            "spring.security.user.name=" + USER,
            "spring.security.user.password=" + new BCryptPasswordEncoder(4).encode(PASSWORD))
        .forEach(property -> args.add("-D" + property));
    database.properties().forEach(property -> args.add("-D" + property));
    String classPath = application + File.pathSeparator + JdkTools.join(version.classPath());
    args.addAll(List.of("-cp", classPath, MAIN_CLASS));
    Stream.of(Setup.values()).map(Setup::profile).forEach(args::add);
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    return Programs.start(java, args.toArray(String[]::new));
  }

  /** The table is the release's, since an application that uses nothing new needs no migration. */
  private static DatabaseServer databaseWithReleasedTable() throws IOException {
    DatabaseServer database = DatabaseServer.postgres().newDatabase();
    jdbc(database).execute(Version.RELEASE.read("dev/idempotent/jdbc/schema-postgresql.sql"));
    return database;
  }

  private static JdbcTemplate jdbc(DatabaseServer database) {
    return new JdbcTemplate(
        new DriverManagerDataSource(database.jdbcUrl(), database.username(), database.password()));
  }

  private static Deployment start() {
    try {
      return new Deployment();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

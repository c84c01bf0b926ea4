package dev.idempotent.spring.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.servers.Tier;
import dev.idempotent.spring.test.AutoConfigureIdempotency;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationImportSelector;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.AnnotationAttributes;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Starts an application with all our auto-configurations, on the shared Redis under a prefix of its
 * own. Of Boot's it takes only those asked for, since the test class path has every integration.
 *
 * <p>In the quick tier, one memory store that all applications share stands in for that Redis.
 */
public final class TestApp {

  private static final List<String> ALWAYS =
      List.of(
          "Idempotent.*",
          "Aop",
          "PropertyPlaceholder",
          "ConfigurationProperties",
          "Lifecycle",
          "MessageSource",
          "TaskExecution",
          "DataRedis");

  private final List<Class<?>> beans;
  private final List<String> autoConfigurations = new ArrayList<>(ALWAYS);
  private final Map<String, String> properties = new LinkedHashMap<>();
  private WebApplicationType type = WebApplicationType.NONE;

  private TestApp(List<Class<?>> beans) {
    this.beans = new ArrayList<>(beans);
    properties(
        "idempotent.key-prefix=" + UUID.randomUUID() + ":",
        "idempotent.store-timeout=20s",
        "server.port=0",
        "server.address=127.0.0.1");
  }

  /** Takes configuration classes and plain bean classes. */
  public static TestApp of(Class<?>... beans) {
    return new TestApp(List.of(beans));
  }

  /** Adds auto-configurations by a pattern of their simple name without "AutoConfiguration". */
  public TestApp with(String... names) {
    autoConfigurations.addAll(List.of(names));
    return this;
  }

  public TestApp withoutRedis() {
    autoConfigurations.remove("DataRedis");
    return this;
  }

  public TestApp withRedis(String host, int port) {
    return properties("spring.data.redis.host=" + host, "spring.data.redis.port=" + port);
  }

  /** Keeps keys in memory, where they age only when the test moves the {@code IdempotencyClock}. */
  public TestApp withClock() {
    beans.add(OnTheClock.class);
    return withoutRedis().properties("idempotent.store=memory");
  }

  /** Adds Spring MVC on Tomcat, with Jackson and Boot's error page. */
  public TestApp withMvc() {
    return web(WebApplicationType.SERVLET)
        .with(
            "TomcatServletWebServer",
            "DispatcherServlet",
            "WebMvc",
            "ErrorMvc",
            "HttpEncoding",
            "Multipart",
            "HttpMessageConverters",
            "Jackson",
            "Validation");
  }

  /** Adds a data source, H2 unless properties name another, with JDBC transactions. */
  public TestApp withJdbc() {
    return with(
        "DataSource", "DataSourceTransactionManager", "JdbcTemplate", "JdbcClient", "Transaction");
  }

  public TestApp web(WebApplicationType webType) {
    type = webType;
    return this;
  }

  /** Sets properties, each as {@code name=value}. */
  public TestApp properties(String... pairs) {
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      properties.put(parts[0], parts[1]);
    }
    return this;
  }

  public ConfigurableApplicationContext start() {
    if (autoConfigurations.contains("DataRedis")
        && !properties.containsKey("spring.data.redis.port")) {
      useSharedStore();
    }
    return new SpringApplicationBuilder(
            beans.isEmpty() ? new Class<?>[] {Empty.class} : beans.toArray(Class<?>[]::new))
        .web(type)
        .bannerMode(Banner.Mode.OFF)
        .logStartupInfo(false)
        .registerShutdownHook(false)
        .properties(new HashMap<String, Object>(properties))
        .initializers(
            context -> context.getBeanFactory().registerSingleton("chosen", new Chosen(chosen())))
        .sources(ImportChosen.class)
        .run();
  }

  /**
   * Returns the URL, without a slash at its end, of an application that was started with a server.
   */
  public static String url(ConfigurableApplicationContext context) {
    return "http://127.0.0.1:" + context.getEnvironment().getRequiredProperty("local.server.port");
  }

  /** Returns the prefix of a started application's keys. */
  public static String prefix(ConfigurableApplicationContext context) {
    return context.getEnvironment().getRequiredProperty("idempotent.key-prefix");
  }

  /** Returns a started application's store, to look at or change keys behind its back. */
  public static IdempotencyStore store(ConfigurableApplicationContext context) {
    return context.getBean(IdempotencyStore.class);
  }

  /** Returns the store once it has every outcome; a durable call does not wait for that. */
  public static IdempotencyStore settledStore(ConfigurableApplicationContext context) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .until(() -> context.getBean(Guard.class).drain(Duration.ZERO));
    return store(context);
  }

  private void useSharedStore() {
    if (!Tier.isQuick()) {
      withRedis(RedisServer.shared().host(), RedisServer.shared().port());
      return;
    }
    if ("redis".equals(properties.get("idempotent.store"))) {
      Tier.refuseIfQuick("Redis");
    }
    withoutRedis();
    if (properties.putIfAbsent("idempotent.store", "memory") == null) {
      beans.add(SharedMemory.class);
    }
  }

  private List<String> chosen() {
    List<String> all =
        ImportCandidates.load(AutoConfiguration.class, getClass().getClassLoader()).getCandidates();
    List<String> chosen = new ArrayList<>();
    for (String name : autoConfigurations) {
      List<String> matches =
          all.stream()
              .filter(Pattern.compile("\\.(" + name + ")AutoConfiguration$").asPredicate())
              .toList();
      assertThat(matches).as("auto-configurations named " + name).isNotEmpty();
      chosen.addAll(matches);
    }
    return chosen;
  }

  private record Chosen(List<String> names) {}

  static class Empty {}

  @AutoConfigureIdempotency
  static class OnTheClock {}

  static class SharedMemory {
    private static final InMemoryIdempotencyStore STORE = new InMemoryIdempotencyStore();

    @Bean
    @ConditionalOnMissingBean(IdempotencyStore.class)
    InMemoryIdempotencyStore sharedMemoryStore() {
      return STORE;
    }
  }

  @Import(Selector.class)
  static class ImportChosen {}

  /** Boot's own selector, with its ordering and filters, over the chosen candidates. */
  static class Selector extends AutoConfigurationImportSelector {
    @Override
    protected AnnotationAttributes getAttributes(AnnotationMetadata metadata) {
      return new AnnotationAttributes(
          Map.of("exclude", new String[0], "excludeName", new String[0]));
    }

    @Override
    protected List<String> getCandidateConfigurations(
        AnnotationMetadata metadata, AnnotationAttributes attributes) {
      return ((Chosen) getBeanFactory().getSingleton("chosen")).names();
    }
  }
}

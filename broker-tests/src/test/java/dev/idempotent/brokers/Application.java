package dev.idempotent.brokers;

import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.servers.RedisServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** A consumer, in the tests' JVM or in one of its own. */
@EnableAutoConfiguration
@Import(Work.class)
public class Application {

  static final String STARTED = "the consumer has started";

  /** Takes the name of the listeners' class, and then properties. */
  public static void main(String[] args) throws ClassNotFoundException {
    start(Class.forName(args[0]), List.of(args).subList(1, args.length));
    System.out.println(STARTED);
  }

  static List<String> propertiesFor(RedisServer redis, DatabaseServer database) {
    List<String> properties = new ArrayList<>(database.properties());
    properties.add("spring.data.redis.host=" + redis.host());
    properties.add("spring.data.redis.port=" + redis.port());
    return properties;
  }

  static ConfigurableApplicationContext start(Class<?> listeners, List<String> properties) {
    // Of two values for one property, the later wins.
    Map<String, String> arguments = new HashMap<>();
    properties.forEach(each -> arguments.put(each.split("=", 2)[0], "--" + each));
    return new SpringApplicationBuilder(Application.class, listeners)
        .run(arguments.values().toArray(String[]::new));
  }
}

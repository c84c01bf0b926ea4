package dev.idempotent.spring.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.RedisServer;
import java.util.function.Consumer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** An application and its own Redis servers. */
final class Deployment implements AutoCloseable {
  private final String name;
  private final Topology.Servers servers;
  private final ConfigurableApplicationContext application;

  Deployment(Client client, Topology topology, String... properties) {
    name = client + " on " + topology;
    servers = topology.start();
    application =
        client
            .application()
            .properties(servers.properties().toArray(String[]::new))
            .properties(properties)
            .start();
    assertThat(bean(RedisConnectionFactory.class).getClass().getSimpleName())
        .startsWithIgnoringCase(client.name());
  }

  <T> T bean(Class<T> type) {
    return application.getBean(type);
  }

  void failover(Consumer<RedisServer> fault) {
    servers.failover().accept(fault);
  }

  @Override
  public void close() {
    application.close();
    servers.stop().run();
  }

  @Override
  public String toString() {
    return name;
  }
}

package dev.idempotent.brokers;

import dev.idempotent.servers.Ports;
import dev.idempotent.servers.Scratch;
import jakarta.jms.JMSContext;
import java.util.List;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** An Artemis broker in this JVM, which gives a message two deliveries. */
final class Artemis implements Broker {

  private final String url = "tcp://" + Ports.HOST + ":" + Ports.free();
  private final ActiveMQServer server;
  private final JMSContext sender;

  Artemis() throws Exception {
    ConfigurationImpl configuration = new ConfigurationImpl();
    configuration.setBrokerInstance(Scratch.directory("artemis").toFile());
    configuration
        .setPersistenceEnabled(false)
        .setSecurityEnabled(false)
        .setJMXManagementEnabled(false)
        .setMaxDiskUsage(-1)
        .addAcceptorConfiguration("tcp", url);
    server = ActiveMQServers.newActiveMQServer(configuration, false);
    server.start();
    sender =
        new ActiveMQConnectionFactory(url + "?blockOnDurableSend=false&cacheDestinations=true")
            .createContext();
  }

  @Override
  public List<String> properties() {
    return List.of("spring.artemis.broker-url=" + url, "spring.jms.listener.receive-timeout=100ms");
  }

  @Override
  public void create(String name, String dead) throws Exception {
    server
        .getAddressSettingsRepository()
        .addMatch(
            name,
            new AddressSettings()
                .setMaxDeliveryAttempts(2)
                .setDeadLetterAddress(SimpleString.of(dead)));
    server.createQueue(QueueConfiguration.of(name).setRoutingType(RoutingType.ANYCAST));
  }

  @Override
  public void send(String queue, String body, String eventId) {
    sender.createProducer().setProperty("event_id", eventId).send(sender.createQueue(queue), body);
  }

  @Override
  public long backlog(String queue) {
    return server.locateQueue(queue).getMessageCount();
  }

  @Override
  public boolean hasConsumers(String queue, int count) {
    return server.locateQueue(queue).getConsumerCount() == count;
  }

  /** Ends the sessions that consume the queue, with their open transactions. */
  void dropConsumersOf(String queue) {
    server.getActiveMQServerControl().closeConsumerConnectionsForAddress(queue);
  }
}

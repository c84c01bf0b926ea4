package dev.idempotent.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.Outcome;
import jakarta.jms.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.transaction.annotation.Transactional;

class JmsTest extends BrokerContract {
  JmsTest() throws Exception {
    super(new Artemis(), Listeners.class);
  }

  @Override
  Duration outage() {
    return Duration.ofSeconds(3);
  }

  @Test
  void keysOfTheFirstReleaseAreFound() throws Exception {
    assertPlainKeysAreHonoured();
  }

  @ParameterizedTest
  @ValueSource(strings = {"extra", "out"})
  void whatAListenerSentIsSentAgainWhenTheCommitFails(String queue) throws Exception {
    String id = newId();
    String output = "output-of-" + id;
    broker.create(output, named("dead"));
    work.firstRuns.put(id, () -> ((Artemis) broker).dropConsumersOf(named(queue)));
    broker.send(named(queue), id, id);
    await().until(() -> work.count(id, Outcome.COMPLETED) == 1);
    broker.send(named(queue), id, id);
    await().until(() -> work.count(id, Outcome.SKIPPED) == 1);

    assertThat(work.doneWith(id)).hasSize(2);
    assertThat(broker.backlog(output)).isOne();
    assertDrained(queue);
  }

  @Test
  void eachSubscriptionOfATopicHasItsOwnKeys() {
    String id = newId();
    JmsTemplate topics = new JmsTemplate(app.getBean(ConnectionFactory.class));
    topics.setPubSubDomain(true);
    JmsListenerEndpointRegistry containers = app.getBean(JmsListenerEndpointRegistry.class);
    for (String subscription : List.of("mail", "points")) {
      var container =
          (DefaultMessageListenerContainer) containers.getListenerContainer(subscription);
      container.start();
      await().until(container::isRegisteredWithDestination);
    }

    topics.convertAndSend("news", id);
    topics.convertAndSend("news", id);

    await().until(() -> work.count(id, Outcome.SKIPPED) == 2);
    assertThat(work.doneWith(id)).hasSize(2);
  }

  static class Listeners {
    @Autowired JmsTemplate template;
    @Autowired Work work;

    @JmsListener(
        id = "mail",
        destination = "news",
        subscription = "mail",
        containerFactory = "topics")
    @JmsListener(
        id = "points",
        destination = "news",
        subscription = "points",
        containerFactory = "topics")
    @Idempotent(key = "#body")
    public void news(String body) {
      work.note("news", body);
    }

    @JmsListener(destination = "${payments}")
    @Idempotent(name = "book-payment", key = "#paymentId", durable = true)
    @Transactional
    public void book(String paymentId) {
      work.book(paymentId);
    }

    @JmsListener(destination = "${left}")
    @Idempotent(name = "note", key = "#body")
    public void left(String body) {
      work.note("left", body);
    }

    @JmsListener(destination = "${right}")
    @Idempotent(name = "note", key = "header('event_id')")
    public void right(String body) {
      work.note("right", body);
    }

    @JmsListener(destination = "${extra}", containerFactory = "local")
    @JmsListener(destination = "${out}", containerFactory = "managed")
    @Idempotent(key = "#body")
    public void forward(String body) {
      template.convertAndSend("output-of-" + body, body);
      work.note("forward", body);
    }

    @Bean
    static DefaultJmsListenerContainerFactory local(ConnectionFactory connections) {
      DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
      factory.setConnectionFactory(connections);
      factory.setSessionTransacted(true);
      factory.setReceiveTimeout(100L);
      factory.setRecoveryInterval(100L);
      return factory;
    }

    @Bean
    static DefaultJmsListenerContainerFactory topics(ConnectionFactory connections) {
      DefaultJmsListenerContainerFactory factory = local(connections);
      factory.setSubscriptionShared(true);
      factory.setAutoStartup(false);
      return factory;
    }

    @Bean
    static DefaultJmsListenerContainerFactory managed(ConnectionFactory connections) {
      DefaultJmsListenerContainerFactory factory = local(connections);
      factory.setTransactionManager(new JmsTransactionManager(connections));
      return factory;
    }
  }
}

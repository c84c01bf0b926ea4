package dev.idempotent.brokers;

import com.rabbitmq.client.Channel;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.HandlesMessages;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.messaging.Message;
import org.springframework.transaction.annotation.Transactional;

/** Spring Cloud Stream's consumers: a lambda that calls a service, and classes of their own. */
@Import({Functions.Ledger.class, Notes.class})
class Functions {

  static String[] boundTo(String binder, String... more) {
    List<String> properties = new ArrayList<>(List.of(more));
    properties.add("spring.cloud.stream.default-binder=" + binder);
    properties.add("spring.cloud.function.definition=payments;left;right;extra;out;echo");
    properties.add("spring.cloud.stream.bindings.out-in-0.consumer.batch-mode=true");
    properties.add("spring.cloud.stream.bindings.echo-in-0.group=echo");
    properties.add("spring.cloud.stream.bindings.echo-out-0.destination=replies");
    for (String name : List.of("payments", "left", "right", "extra", "out")) {
      properties.add("spring.cloud.stream.bindings.%1$s-in-0.destination=${%1$s}".formatted(name));
      properties.add("spring.cloud.stream.bindings.%1$s-in-0.group=${%1$s}".formatted(name));
    }
    return properties.toArray(String[]::new);
  }

  @Bean
  Consumer<String> payments(Ledger ledger) {
    return ledger::book;
  }

  static class Ledger {
    @Autowired Work work;

    @HandlesMessages
    @Idempotent(name = "book-payment", key = "#paymentId", durable = true)
    @Transactional
    public void book(String paymentId) {
      work.book(paymentId);
    }
  }

  @Bean
  Consumer<String> left() {
    return new Left();
  }

  @Bean
  Right right() {
    return new Right();
  }

  @Bean
  Catching extra() {
    return new Catching();
  }

  @Bean
  Consumer<List<String>> out(Notes notes) {
    return bodies -> bodies.forEach(notes::take);
  }

  @Bean
  Echo echo() {
    return new Echo();
  }

  static class Echo implements Function<String, String> {
    @Autowired Work work;

    @Override
    @Idempotent(key = "#body", onDuplicate = OnDuplicate.REPLAY)
    public String apply(String body) {
      work.note("echo", body);
      return body;
    }
  }

  static class Left implements Consumer<String> {
    @Autowired Work work;

    @Override
    @Idempotent(name = "note", key = "#body")
    public void accept(String body) {
      work.note("left", body);
    }
  }

  static class Right implements Consumer<Message<String>> {
    @Autowired Work work;

    @Override
    @Idempotent(name = "note", key = "header('event_id')")
    public void accept(Message<String> message) {
      work.note("right", message.getPayload());
    }
  }

  static class Catching implements Consumer<Message<String>> {
    @Autowired Work work;

    @Override
    @Idempotent(key = "#message.payload", lease = "1s")
    public void accept(Message<String> message) {
      try {
        work.note("catching", message.getPayload());
        Map<String, Object> headers = message.getHeaders();
        if (headers.get("kafka_acknowledgment")
            instanceof org.springframework.kafka.support.Acknowledgment ack) {
          ack.acknowledge();
        } else {
          ((Channel) headers.get(AmqpHeaders.CHANNEL))
              .basicAck((Long) headers.get(AmqpHeaders.DELIVERY_TAG), false);
        }
      } catch (IllegalStateException | IOException failure) {
        System.out.println("Logged: " + failure);
      }
    }
  }
}

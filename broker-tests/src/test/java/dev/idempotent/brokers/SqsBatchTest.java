package dev.idempotent.brokers;

import dev.idempotent.Idempotent;
import io.awspring.cloud.sqs.annotation.SqsListener;
import io.awspring.cloud.sqs.listener.acknowledgement.BatchAcknowledgement;
import io.awspring.cloud.sqs.listener.errorhandler.ErrorHandler;
import java.util.Collection;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.messaging.Message;
import org.springframework.transaction.annotation.Transactional;

@Tag("long")
class SqsBatchTest extends BrokerContract {
  SqsBatchTest() {
    super(new ElasticMq(), Listeners.class);
  }

  @Test
  void theKeyFollowsAManualAcknowledgement() throws Exception {
    assertTheKeyFollowsTheAcknowledgement();
  }

  @Test
  void anUnguardedBatchWaitsForItsServiceAndSurvivesAShutdown() throws Exception {
    assertAMessageWaitsAndSurvivesAShutdown("out");
  }

  @Import(Notes.class)
  static class Listeners {
    @Autowired Work work;
    @Autowired Notes notes;

    @SqsListener(value = "${out}", messageVisibilitySeconds = "5")
    public void unguarded(List<String> bodies) {
      bodies.forEach(notes::take);
    }

    @SqsListener("${payments}")
    @Idempotent(name = "book-payment", key = "#paymentIds", durable = true)
    @Transactional
    public void book(List<String> paymentIds) {
      paymentIds.forEach(work::book);
    }

    @SqsListener("${left}")
    @Idempotent(name = "note", key = "#bodies")
    public void left(List<String> bodies) {
      bodies.forEach(body -> work.note("left", body));
    }

    @SqsListener("${right}")
    @Idempotent(name = "note", key = "header('event_id')")
    public void right(List<String> bodies) {
      bodies.forEach(body -> work.note("right", body));
    }

    @SqsListener(value = "${extra}", acknowledgementMode = "MANUAL")
    @Idempotent(key = "#messages.payload", lease = "1s")
    public void catching(List<Message<String>> messages, BatchAcknowledgement<String> ack) {
      try {
        messages.forEach(message -> work.note("catching", message.getPayload()));
        ack.acknowledge(messages);
      } catch (IllegalStateException failure) {
        System.out.println("Logged: " + failure);
      }
    }

    /** A handler that returns has its messages acknowledged. */
    @Bean
    static ErrorHandler<Object> swallowing() {
      return new ErrorHandler<>() {
        @Override
        public void handle(Collection<Message<Object>> messages, Throwable failure) {}
      };
    }
  }
}

package dev.idempotent.brokers;

import dev.idempotent.Idempotent;
import io.awspring.cloud.sqs.annotation.SqsHandler;
import io.awspring.cloud.sqs.annotation.SqsListener;
import io.awspring.cloud.sqs.listener.acknowledgement.Acknowledgement;
import io.awspring.cloud.sqs.listener.errorhandler.ErrorHandler;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.messaging.Message;
import org.springframework.transaction.annotation.Transactional;

@Tag("long")
class SqsTest extends BrokerContract {
  SqsTest() {
    super(new ElasticMq(), Listeners.class);
  }

  @Test
  void keysOfTheFirstReleaseAreFound() throws Exception {
    assertPlainKeysAreHonoured();
  }

  @Test
  void theKeyFollowsAManualAcknowledgement() throws Exception {
    assertTheKeyFollowsTheAcknowledgement();
  }

  @SqsListener("${right}")
  static class Right {
    @Autowired Work work;

    @SqsHandler
    @Idempotent(name = "note", key = "header('event_id')")
    public void right(String body) {
      work.note("right", body);
    }
  }

  @Import(Right.class)
  static class Listeners {
    @Autowired Work work;

    @SqsListener("${payments}")
    @Idempotent(name = "book-payment", key = "#paymentId", durable = true)
    @Transactional
    public void book(String paymentId) {
      work.book(paymentId);
    }

    @SqsListener("${left}")
    @Idempotent(name = "note", key = "#body")
    public void left(String body) {
      work.note("left", body);
    }

    @SqsListener(value = "${extra}", acknowledgementMode = "MANUAL")
    @Idempotent(key = "#body", lease = "1s")
    public void catching(String body, Acknowledgement ack) {
      try {
        work.note("catching", body);
        ack.acknowledge();
      } catch (IllegalStateException failure) {
        System.out.println("Logged: " + failure);
      }
    }

    /** A handler that returns has its message acknowledged. */
    @Bean
    static ErrorHandler<Object> swallowing() {
      return new ErrorHandler<>() {
        @Override
        public void handle(Message<Object> message, Throwable failure) {}
      };
    }
  }
}

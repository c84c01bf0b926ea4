package dev.idempotent.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Outcome;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.spring.annotation.ConsumeMode;
import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.core.RocketMQListener;
import org.apache.rocketmq.spring.core.RocketMQReplyListener;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.annotation.Transactional;

@Tag("long")
class RocketMqTest extends BrokerContract {
  RocketMqTest() throws Exception {
    super(new RocketMq(), Listeners.class);
  }

  @Test
  void keysOfTheFirstReleaseAreFound() throws Exception {
    assertPlainKeysAreHonoured();
  }

  @Test
  void aDuplicateRequestGetsTheFirstReplyAndIsAcknowledged() throws Exception {
    String id = newId();
    String first = ((RocketMq) broker).request(named("extra"), id);

    assertThat(((RocketMq) broker).request(named("extra"), id)).isEqualTo(first);
    // Nobody waits for the reply to this copy.
    broker.send(named("extra"), id, id);
    await().until(() -> work.count(id, Outcome.REPLAYED) >= 2);
    assertDrained("extra");
    assertThat(work.count(id, Outcome.REPLAYED)).isEqualTo(2);
    assertThat(work.doneWith(id)).hasSize(1);
  }

  @Test
  void aRequestWaitsForItsRunningKeyAndSurvivesAShutdown() throws Exception {
    assertAMessageWaitsAndSurvivesAShutdown("extra");
  }

  @Import({Payments.class, Left.class, Right.class, Replies.class})
  static class Listeners {}

  @RocketMQMessageListener(
      topic = "${extra}",
      consumerGroup = "${extra}",
      maxReconsumeTimes = 1,
      consumeThreadNumber = 4)
  public static class Replies implements RocketMQReplyListener<String, String> {
    @Autowired Work work;

    @Override
    @Idempotent(name = "note", key = "#body", onDuplicate = OnDuplicate.REPLAY)
    public String onMessage(String body) {
      work.note("replies", body);
      return newId();
    }
  }

  @RocketMQMessageListener(
      topic = "${payments}",
      consumerGroup = "${payments}",
      maxReconsumeTimes = 1,
      consumeThreadNumber = 4)
  public static class Payments implements RocketMQListener<String> {
    @Autowired Work work;

    @Override
    @Idempotent(name = "book-payment", key = "#paymentId", durable = true)
    @Transactional
    public void onMessage(String paymentId) {
      work.book(paymentId);
    }
  }

  @RocketMQMessageListener(
      topic = "${left}",
      consumerGroup = "${left}",
      maxReconsumeTimes = 1,
      consumeThreadNumber = 4)
  public static class Left implements RocketMQListener<String> {
    @Autowired Work work;

    @Override
    @Idempotent(name = "note", key = "#body")
    public void onMessage(String body) {
      work.note("left", body);
    }
  }

  @RocketMQMessageListener(
      topic = "${right}",
      consumerGroup = "${right}",
      maxReconsumeTimes = 1,
      consumeThreadNumber = 4,
      consumeMode = ConsumeMode.ORDERLY)
  public static class Right implements RocketMQListener<MessageExt> {
    @Autowired Work work;

    @Override
    @Idempotent(name = "note", key = "header('event_id')")
    public void onMessage(MessageExt message) {
      work.note("right", new String(message.getBody(), UTF_8));
    }
  }
}

package dev.idempotent.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.Idempotent;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.spring.annotation.ConsumeMode;
import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.core.RocketMQListener;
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

  @Import({Payments.class, Left.class, Right.class})
  static class Listeners {}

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

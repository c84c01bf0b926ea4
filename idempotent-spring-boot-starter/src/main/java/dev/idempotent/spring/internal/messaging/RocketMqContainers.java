package dev.idempotent.spring.internal.messaging;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.spring.support.DefaultRocketMQListenerContainer;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Role;
import org.springframework.core.PriorityOrdered;

/**
 * Prepares RocketMQ containers. A waiting message keeps its thread, since each return counts as a
 * delivery.
 */
@ConditionalOnClass(DefaultRocketMQListenerContainer.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class RocketMqContainers implements BeanPostProcessor, PriorityOrdered {

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (bean instanceof DefaultRocketMQListenerContainer container) {
      DefaultMQPushConsumer consumer = container.getConsumer();
      String group = container.getConsumerGroup();
      Object own = consumer.getMessageListener();
      // A listener that the application has put in its place may count on whole batches.
      if (own.getClass().getEnclosingClass() != DefaultRocketMQListenerContainer.class) {
        return bean;
      }
      if (own instanceof MessageListenerOrderly orderly) {
        consumer.registerMessageListener(
            (MessageListenerOrderly)
                (messages, context) ->
                    deliver(
                            messages,
                            group,
                            one ->
                                orderly.consumeMessage(one, context)
                                    == ConsumeOrderlyStatus.SUCCESS)
                        ? ConsumeOrderlyStatus.SUCCESS
                        : ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT);
      } else if (own instanceof MessageListenerConcurrently concurrent) {
        consumer.registerMessageListener(
            (MessageListenerConcurrently)
                (messages, context) ->
                    deliver(
                            messages,
                            group,
                            one ->
                                concurrent.consumeMessage(one, context)
                                    == ConsumeConcurrentlyStatus.CONSUME_SUCCESS)
                        ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS
                        : ConsumeConcurrentlyStatus.RECONSUME_LATER);
      }
    }
    return bean;
  }

  private static boolean deliver(
      List<MessageExt> messages, String group, Predicate<List<MessageExt>> listener) {
    for (MessageExt message : messages) {
      // A consumer that shuts down interrupts its threads, which ends the wait.
      Delivery delivery =
          new Delivery(group, Delivery.headersIn(message.getProperties()), () -> true);
      AtomicBoolean consumed = new AtomicBoolean();
      delivery.run(() -> consumed.set(listener.test(List.of(message))));
      if (!consumed.get() || delivery.isPostponed()) {
        // On an interrupted thread RocketMQ fails to send the message back, and then skips it.
        Thread.interrupted();
        return false;
      }
    }
    return true;
  }

  /** Containers are made along with their listeners, which a post-processor may need. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }
}

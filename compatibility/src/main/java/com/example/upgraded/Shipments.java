package com.example.upgraded;

import dev.idempotent.Idempotent;
import org.springframework.context.annotation.Profile;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.stereotype.Component;

/** Each instance reads a topic of its own in one group, so a test chooses who gets a message. */
@Component
@Profile("plain")
public class Shipments {
  @KafkaListener(
      groupId = "warehouse",
      topicPartitions = @TopicPartition(topic = "${shipments.topic}", partitions = "0"))
  @Idempotent(name = "ship", key = "#orderNo")
  public void ship(String orderNo) {
    System.out.println("shipped " + orderNo);
  }
}

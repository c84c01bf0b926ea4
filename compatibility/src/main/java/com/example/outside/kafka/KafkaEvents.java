package com.example.outside.kafka;

import dev.idempotent.Idempotent;
import java.util.List;
import org.springframework.boot.CommandLineRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Component;

@Component
public class KafkaEvents {
  @KafkaListener(topics = "events", groupId = "outside", properties = "auto.offset.reset=earliest")
  @Idempotent(key = "#event")
  public void on(String event) {
    System.out.println("kafka: " + event);
  }

  @Bean
  static CommandLineRunner sendToKafka(KafkaTemplate<String, String> kafka) {
    return args -> {
      for (String event : List.of("first", "first", "last")) {
        kafka.send("events", "one partition", event).get();
      }
    };
  }
}

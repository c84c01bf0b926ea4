package com.example.outside.rabbit;

import dev.idempotent.Idempotent;
import java.util.List;
import org.springframework.amqp.rabbit.annotation.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.boot.CommandLineRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

@Component
public class RabbitEvents {
  @RabbitListener(queuesToDeclare = @Queue("events"))
  @Idempotent(key = "#event")
  public void on(String event) {
    System.out.println("rabbit: " + event);
  }

  @Bean
  static CommandLineRunner sendToRabbit(RabbitTemplate rabbit) {
    return args ->
        List.of("first", "first", "last").forEach(event -> rabbit.convertAndSend("events", event));
  }
}

package com.example.outside.plain;

import dev.idempotent.Idempotent;
import org.springframework.stereotype.Service;

@Service
public class Mailer {
  public record Mail(String to, String subject) {}

  @Idempotent(key = "{#mail.to, #mail.subject}")
  public void send(Mail mail) {}

  @Idempotent
  public void forward(Mail mail) {}
}

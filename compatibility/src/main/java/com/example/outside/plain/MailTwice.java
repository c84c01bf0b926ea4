package com.example.outside.plain;

import com.example.outside.plain.Mailer.Mail;
import dev.idempotent.DuplicateRequestException;
import java.util.function.Consumer;
import org.springframework.boot.CommandLineRunner;
import org.springframework.stereotype.Component;

@Component
record MailTwice(Mailer mailer) implements CommandLineRunner {
  @Override
  public void run(String... args) {
    System.out.println("by key: " + sendAll(mailer::send));
    System.out.println("by arguments: " + sendAll(mailer::forward));
  }

  private static String sendAll(Consumer<Mail> sender) {
    return String.join(" ", send(sender, "Hello"), send(sender, "Hello"), send(sender, "Goodbye"));
  }

  private static String send(Consumer<Mail> sender, String subject) {
    try {
      sender.accept(new Mail("someone@example.com", subject));
      return "sent";
    } catch (DuplicateRequestException e) {
      return "refused";
    }
  }
}

package com.example.outside.json;

import org.springframework.boot.CommandLineRunner;
import org.springframework.stereotype.Component;

@Component
record QuoteTwice(Quotes quotes) implements CommandLineRunner {
  @Override
  public void run(String... args) {
    System.out.println("replay is equal: " + quotes.quote("1").equals(quotes.quote("1")));
  }
}

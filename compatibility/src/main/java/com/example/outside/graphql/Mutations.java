package com.example.outside.graphql;

import dev.idempotent.Idempotent;
import org.springframework.graphql.data.method.annotation.Argument;
import org.springframework.graphql.data.method.annotation.MutationMapping;
import org.springframework.stereotype.Controller;

@Controller
public class Mutations {
  @MutationMapping
  @Idempotent(key = "#id")
  public String pay(@Argument String id) {
    return "paid";
  }
}

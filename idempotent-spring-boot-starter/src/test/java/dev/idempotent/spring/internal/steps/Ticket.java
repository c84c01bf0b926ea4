package dev.idempotent.spring.internal.steps;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.springframework.context.annotation.Bean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

@Entity
@lombok.Getter
@lombok.Setter
class Ticket {
  @Id String id;
  String state;

  Ticket() {}

  Ticket(String id, String state) {
    this.id = id;
    this.state = state;
  }

  static class Entities {
    @Bean
    PersistenceManagedTypes managedTypes() {
      return PersistenceManagedTypes.of(Ticket.class.getName());
    }
  }
}

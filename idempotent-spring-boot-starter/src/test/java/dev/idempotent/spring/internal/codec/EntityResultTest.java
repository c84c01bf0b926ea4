package dev.idempotent.spring.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.internal.guard.Replay;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.util.ArrayList;
import java.util.List;
import lombok.AllArgsConstructor;
import lombok.Getter;
import lombok.NoArgsConstructor;
import lombok.Setter;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.ResolvableType;

@Tag("slow")
@ExtendWith(OutputCaptureExtension.class)
class EntityResultTest {

  @AutoClose private static SessionFactory database;

  @BeforeAll
  static void fill() {
    database =
        new Configuration()
            .addAnnotatedClass(Pet.class)
            .setProperty("hibernate.connection.url", "jdbc:h2:mem:entity-results")
            .setProperty("hibernate.hbm2ddl.auto", "create")
            .setProperty("jakarta.persistence.validation.mode", "none")
            .buildSessionFactory();
    database.inTransaction(
        session -> {
          Pet mother = new Pet(1L, null, new ArrayList<>(List.of("sit")));
          session.persist(mother);
          session.persist(new Pet(2L, mother, new ArrayList<>()));
        });
  }

  @ParameterizedTest
  @EnumSource
  void loadedProxiesAndCollectionsComeBackAsPlainOnes(Mappers mappers) throws Exception {
    Pet pet =
        database.fromSession(
            session -> {
              Pet found = session.find(Pet.class, 2L);
              assertThat(found.getTricks()).isEmpty();
              assertThat(found.getMother().getTricks()).hasSize(1);
              return found;
            });
    Replay.Codec codec = codec(mappers);

    Pet copy = (Pet) codec.decode(codec.encode(pet));

    assertThat(pet.getMother()).isNotExactlyInstanceOf(Pet.class);
    assertThat(copy.getMother().getTricks()).containsExactly("sit");
  }

  @ParameterizedTest
  @EnumSource
  void anAssociationThatWasNeverLoadedIsRefusedByName(Mappers mappers, CapturedOutput log)
      throws Exception {
    Pet pet = database.fromSession(session -> session.find(Pet.class, 1L));

    assertThat(codec(mappers).encode(pet)).isNull();
    assertThat(log.getAll()).contains("Pets.find()", "Pet[\"tricks\"]");
  }

  private static Replay.Codec codec(Mappers mappers) {
    return new StoredResults(Mappers.beans(mappers.usual()), 10_000)
        .of(ResolvableType.forClass(Pet.class), "Pets.find()", false);
  }

  @Entity(name = "Pet")
  @Getter
  @Setter
  @NoArgsConstructor
  @AllArgsConstructor
  public static class Pet {
    @Id private Long id;

    @ManyToOne(fetch = FetchType.LAZY)
    private Pet mother;

    @ElementCollection private List<String> tricks;
  }
}

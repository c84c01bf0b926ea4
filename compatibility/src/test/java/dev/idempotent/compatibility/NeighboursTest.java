package dev.idempotent.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.Ports;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What depends on the names and order of other libraries' beans, which differ between Boots. */
@Tag("long")
class NeighboursTest {
  @ParameterizedTest
  @EnumSource(names = {"V3_5", "V4_0"})
  void cachesThatMovedToRedisGetTheirWarning(Boot boot) throws Exception {
    OutsideProject project = new OutsideProject(boot, Jdks.CURRENT, List.of("lettuce", "caffeine"));
    project.copy("cache");

    try (RunningApplication app =
        new RunningApplication(Jdks.CURRENT, project.build(), List.of())) {
      app.process.awaitLine("ready: ");

      assertThat(app.process.output()).containsOnlyOnce("Set spring.cache.type=caffeine");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"V3_5", "V4_0"})
  void grpcAndGraphQlClientsLearnOfADuplicate(Boot boot) throws Exception {
    OutsideProject project =
        new OutsideProject(boot, Jdks.CURRENT, List.of("lettuce", "mvc", "graphql", "grpc"));
    project.copy("graphql");
    project.copy("grpc");
    project.write(
        "src/main/resources/graphql/schema.graphqls",
        "type Query { unused: ID } type Mutation { pay(id: ID): String }");
    Path jar = project.build();
    List<String> settings =
        List.of("spring.grpc.server.host=" + Ports.HOST, "spring.grpc.server.port=0");
    String pay = "{\"query\": \"mutation { pay(id: 1) }\"}";

    try (RunningApplication app = new RunningApplication(Jdks.CURRENT, jar, settings)) {
      app.process.awaitLine("ready: ");

      assertThat(app.post("/graphql", pay).body()).contains("paid");
      assertThat(app.post("/graphql", pay).body()).contains("CONFLICT", "duplicate_request");
      assertThat(app.process.output()).contains("grpc: ALREADY_EXISTS");
    }
  }
}

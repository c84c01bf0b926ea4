package dev.idempotent.spring.topology;

import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.IdempotencyStoreContract;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The store's contract with every client on every topology. Lettuce alone is in the redis package.
 */
@Tag("server")
class StoreContractTest {
  private static Deployment deployment;

  abstract static class Deployed extends IdempotencyStoreContract {
    @BeforeParameterizedClassInvocation
    static void deploy(Client client, Topology topology) {
      deployment = new Deployment(client, topology);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
      deployment.close();
    }

    @Override
    protected IdempotencyStore store() {
      return deployment.bean(IdempotencyStore.class);
    }
  }

  @Nested
  @ParameterizedClass
  @CsvSource({"JEDIS,STANDALONE", "REDISSON,STANDALONE", "LETTUCE,CLUSTER"})
  class Representatives extends Deployed {
    Representatives(Client client, Topology topology) {}
  }

  @Nested
  @Tag("long")
  @ParameterizedClass
  @CsvSource({
    "LETTUCE,SENTINEL",
    "JEDIS,SENTINEL",
    "REDISSON,SENTINEL",
    "JEDIS,CLUSTER",
    "REDISSON,CLUSTER"
  })
  class TheRest extends Deployed {
    TheRest(Client client, Topology topology) {}
  }
}

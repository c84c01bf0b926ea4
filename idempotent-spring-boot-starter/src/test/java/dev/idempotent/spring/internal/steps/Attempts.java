package dev.idempotent.spring.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.spring.ResultCodec;
import dev.idempotent.spring.internal.codec.Encryption;
import dev.idempotent.spring.internal.codec.StoredResults;
import dev.idempotent.spring.internal.tx.Resumption;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Map;
import org.springframework.beans.factory.support.StaticListableBeanFactory;

/** Begins real attempts on any database, for the simulation. Results are strings. */
public final class Attempts {
  private static final StepResults RESULTS =
      new StepResults(
          new StoredResults(new StaticListableBeanFactory(Map.of("codec", new Strings())), 1024),
          new Encryption(null, null, Map.of(), error -> {}));

  private Attempts() {}

  public static Resumption.Steps begin(Claim claim, String key, StepDatabase database) {
    return new Resumable(claim.call().operation(), database, RESULTS, new HashSet<>())
        .begin(claim, key);
  }

  public static boolean isUnfinished(Resumption.Steps attempt) {
    return ((Attempt) attempt).isUnfinished();
  }

  public static void recovered(Resumption.Steps attempt) {
    ((Attempt) attempt).recovered();
  }

  private static final class Strings implements ResultCodec {
    @Override
    public byte[] encode(Object value, Type type) {
      return ((String) value).getBytes(UTF_8);
    }

    @Override
    public Object decode(byte[] stored, Type type) {
      return new String(stored, UTF_8);
    }
  }
}

package dev.idempotent.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.guard.Replay;
import dev.idempotent.spring.aspect.ReplayCodecs;
import org.springframework.core.ResolvableType;

/** Stores results that are text. */
class TextResults implements ReplayCodecs, Replay.Codec {

  @Override
  public Replay.Codec of(ResolvableType resultType) {
    return this;
  }

  @Override
  public byte[] encode(Object result) {
    return ((String) result).getBytes(UTF_8);
  }

  @Override
  public Object decode(byte[] stored) {
    return new String(stored, UTF_8);
  }
}

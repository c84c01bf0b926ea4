package dev.idempotent.spring.internal.codec;

import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.ResultCodec;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.ResolvableType;
import org.springframework.util.function.SingletonSupplier;

/**
 * Makes, at start-up, the codec with which a {@code REPLAY} method's results are stored and read
 * back. A stored result is the format's version, {@code 1}, and then its {@link ResultLayer}.
 */
public final class StoredResults {

  private static final char VERSION = '1';

  private final Supplier<ResultCodec> codec;
  private final ObjectProvider<Encryption> encryption;
  private final int maxBytes;

  /** Uses the application's {@link ResultCodec}, else its Jackson, once a method needs one. */
  public StoredResults(BeanFactory beans, int maxBytes) {
    this.maxBytes = maxBytes;
    this.encryption = beans.getBeanProvider(Encryption.class);
    this.codec =
        SingletonSupplier.of(
            () ->
                beans
                    .getBeanProvider(ResultCodec.class)
                    .getIfAvailable(() -> JsonCodec.of(beans, maxBytes)));
  }

  /** Returns the codec for a result that has no method to name in the log. */
  public Replay.Codec of(ResolvableType resultType) {
    return of(resultType, "a call that returns " + resultType, false);
  }

  /**
   * Returns the codec for a declared type; an {@link IllegalArgumentException} refuses the type.
   *
   * @param method names the method in the log
   * @param sent whether the result is a handler's response body, which only a client sees
   */
  public Replay.Codec of(ResolvableType resultType, String method, boolean sent) {
    LossLog log = new LossLog(method, encryption::getIfAvailable);
    return new Versioned(layer(resultType, log, sent), maxBytes, log);
  }

  /** Returns a codec whose {@code encode} throws the reason instead of returning null. */
  public Replay.Codec strict(ResolvableType resultType, String method) {
    return new Strict((Versioned) of(resultType, method, false));
  }

  private record Strict(Versioned codec) implements Replay.Codec {
    @Override
    public byte[] encode(@Nullable Object result) throws IOException {
      try {
        return codec.write(result);
      } catch (BoundedBuffer.Overflow tooLarge) {
        throw new Loss("is larger than idempotent.http.max-stored-response");
      }
    }

    @Override
    public @Nullable Object decode(byte[] stored) throws IOException {
      return codec.decode(stored);
    }
  }

  private ResultLayer layer(ResolvableType declared, LossLog log, boolean sent) {
    Class<?> type = declared.toClass();
    if (type == void.class || type == Void.class) {
      return new ResultLayer.Nothing();
    } else if (type.getName().equals("kotlin.Unit")) {
      return new KotlinLayers.OnlyUnit();
    } else if (type.getName().equals("kotlin.Result")) {
      return new KotlinLayers.Success(layer(declared.getGeneric(), log, sent));
    } else if (type == Optional.class) {
      return new ResultLayer.Maybe(layer(declared.getGeneric(), log, sent));
    } else if (type.getName().equals("org.springframework.http.ResponseEntity")) {
      return new ResponseEntityLayer(layer(declared.getGeneric(), log, sent));
    }
    ResultCodec values = codec.get();
    if (values instanceof JsonCodec json) {
      DeclaredTypes types = new DeclaredTypes(json::whyUnreadable);
      Place root = new Place(ResolvableType.forType(types.resolve(declared)), json.classes);
      types.unreadableFields(root).forEach(log::warn);
      return new ValueLayer(new JsonForms(json, root, sent));
    }
    Type resolved = new DeclaredTypes(part -> null).resolve(declared);
    return new ValueLayer(new CustomForm(values, resolved, new ResultClasses(), log));
  }

  private record Versioned(ResultLayer layer, int maxBytes, LossLog log) implements Replay.Codec {
    byte[] write(@Nullable Object result) throws IOException {
      BoundedBuffer buffer = new BoundedBuffer(maxBytes);
      buffer.write(VERSION);
      layer.write(result, new DataOutputStream(buffer));
      return buffer.toByteArray();
    }

    @Override
    public byte @Nullable [] encode(@Nullable Object result) {
      try {
        return write(result);
      } catch (BoundedBuffer.Overflow tooLarge) {
        return null;
      } catch (Loss loss) {
        log.report(loss);
        return null;
      } catch (IOException | RuntimeException failure) {
        log.report(new Loss("cannot be written (" + failure.getClass().getName() + ")", failure));
        return null;
      }
    }

    @Override
    public @Nullable Object decode(byte[] stored) throws IOException {
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored));
      if (in.read() != VERSION) {
        throw new IOException("The result was stored in a later version's format");
      }
      try {
        return layer.read(in);
      } catch (Loss loss) {
        log.report(loss);
        throw loss;
      }
    }
  }
}

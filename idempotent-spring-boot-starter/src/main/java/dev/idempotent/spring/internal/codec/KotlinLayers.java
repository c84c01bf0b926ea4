package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.internal.compat.KotlinTypes;
import dev.idempotent.spring.internal.compat.LibraryMember;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import kotlin.Unit;
import org.jspecify.annotations.Nullable;

/** The layers of Kotlin's own result types. */
final class KotlinLayers {
  private KotlinLayers() {}

  /** {@code Unit}, which is stored as the result of a void method is. */
  record OnlyUnit() implements ResultLayer {
    @Override
    public void writeContent(Object value, DataOutputStream out) throws IOException {
      out.write(NULL);
    }

    @Override
    public Object readContent(int tag, DataInputStream in) throws IOException {
      ResultLayer.expect(NULL, tag);
      return Unit.INSTANCE;
    }

    @Override
    public Object read(DataInputStream in) throws IOException {
      return readContent(in.read(), in);
    }
  }

  /**
   * A boxed {@code Result}: {@code S}, then its value. A failure frees its key, so none comes here.
   */
  record Success(ResultLayer content) implements ResultLayer {
    Success {
      LibraryMember.KOTLIN_RESULT_BOX.probe();
    }

    @Override
    public void writeContent(Object value, DataOutputStream out) throws IOException {
      out.write('S');
      content.write(KotlinTypes.unboxResult(value), out);
    }

    @Override
    public @Nullable Object readContent(int tag, DataInputStream in) throws IOException {
      ResultLayer.expect('S', tag);
      return LibraryMember.KOTLIN_RESULT_BOX.call(null, new @Nullable Object[] {content.read(in)});
    }
  }
}

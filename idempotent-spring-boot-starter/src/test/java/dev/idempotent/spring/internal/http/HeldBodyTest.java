package dev.idempotent.spring.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.servlet.ServletOutputStream;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.springframework.mock.web.DelegatingServletOutputStream;
import org.springframework.mock.web.MockHttpServletResponse;

class HeldBodyTest {
  private final ByteArrayOutputStream sent = new ByteArrayOutputStream();
  private final HeldBody body = new HeldBody(new InterruptedByTheWriter(), 100, () -> {});
  private final FutureTask<Boolean> lateWrite = new FutureTask<>(() -> write("world"));
  private final Thread writer = new Thread(lateWrite);

  @Test
  void whatAnotherThreadWritesDuringTheReleaseIsSentOnceAndInOrder() throws Exception {
    write("hello ");

    body.release();

    lateWrite.get();
    assertThat(sent.toString(UTF_8)).isEqualTo("hello world");
  }

  private boolean write(String text) throws Exception {
    body.write(text.getBytes(UTF_8));
    return true;
  }

  /** Lets the other thread get as far as it can, just before the first bytes go out. */
  private final class InterruptedByTheWriter extends MockHttpServletResponse {
    @Override
    public ServletOutputStream getOutputStream() {
      if (writer.getState() == Thread.State.NEW) {
        writer.start();
        await().until(() -> lateWrite.isDone() || writer.getState() == Thread.State.WAITING);
      }
      return new DelegatingServletOutputStream(sent);
    }
  }
}

package dev.idempotent.spring.internal.compat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.OverridingClassLoader;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.context.request.async.WebAsyncTask;

class LibraryMemberTest {

  @ParameterizedTest
  // The libraries of these two are only on the class path of broker-tests.
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "(SQS|STREAM)_.*")
  void eachMemberIsInTheLibraryThatWeBuildWith(LibraryMember member) {
    assertThat(member.isPresentElseWarn("this test fails")).isTrue();
  }

  @Test
  void aTaskRunsTheWorkThatReplacedItsOwn() {
    WebAsyncTask<String> task = new WebAsyncTask<>(() -> "own");
    Callable<String> guarded = () -> "guarded";

    LibraryMember.WEB_ASYNC_TASK_CALLABLE.set(task, guarded);

    assertThat(task.getCallable()).isSameAs(guarded);
  }

  @Test
  void aRenamedFieldIsNamedWithItsLibrary() throws Exception {
    Object member =
        afterRenaming(WebAsyncTask.class.getName(), "callable", LibraryMember.class)
            .getField(LibraryMember.WEB_ASYNC_TASK_CALLABLE.name())
            .get(null);

    assertThatThrownBy(() -> ReflectionTestUtils.invokeMethod(member, "probe"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("spring-web", "WebAsyncTask.callable");
  }

  @ParameterizedTest
  @CsvSource({
    "spring-kafka, org.springframework.kafka.config.KafkaListenerEndpointRegistry",
    "spring-rabbit, org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry"
  })
  void aRenamedRegistrationStopsTheStartInsteadOfLeavingContainersAlone(
      String library, String registry) throws Exception {
    Class<?> hook =
        afterRenaming(
            registry,
            "registerListenerContainer",
            Class.forName(
                "dev.idempotent.spring.internal.messaging."
                    + (library.equals("spring-kafka") ? "KafkaContainers" : "RabbitContainers")));

    assertThatThrownBy(() -> BeanUtils.instantiateClass(hook))
        .cause()
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(library, registry + ".registerListenerContainer");
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aRenamedMemberThatWeCanDoWithoutIsLogged(CapturedOutput log) throws Exception {
    Class<?> members =
        afterRenaming(
            "io.netty.util.internal.ThreadExecutorMap", "currentExecutor", LibraryMember.class);
    Object member = members.getField(LibraryMember.NETTY_EVENT_LOOP.name()).get(null);

    Boolean present = ReflectionTestUtils.invokeMethod(member, "isPresentElseWarn", "it is slower");

    assertThat(present).isFalse();
    assertThat(log).contains("netty", "ThreadExecutorMap.currentExecutor", "it is slower");
  }

  /** Loads our class anew, beside a version of the library's in which the member is renamed. */
  private static Class<?> afterRenaming(String owner, String member, Class<?> ours)
      throws ClassNotFoundException {
    return new OverridingClassLoader(ours.getClassLoader()) {
      @Override
      protected boolean isEligibleForOverriding(String name) {
        return name.startsWith(owner) || name.startsWith("dev.idempotent.spring.");
      }

      @Override
      protected byte[] transformIfNecessary(String name, byte[] bytes) {
        // A name of the same length leaves the class file valid.
        return name.equals(owner)
            ? new String(bytes, ISO_8859_1)
                .replace(member, "x" + member.substring(1))
                .getBytes(ISO_8859_1)
            : bytes;
      }
    }.loadClass(ours.getName());
  }
}

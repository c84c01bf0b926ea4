package dev.idempotent.spring.internal.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.sun.management.ThreadMXBean;
import dev.idempotent.store.Entry;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.util.AbstractCollection;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LargeArgumentsTest {

  private static final int MEGABYTE = 1 << 20;

  private record Line(String no, long cents) {}

  @Test
  void twoMegabytesAreHashedInLessThanATenthOfOne() {
    assertStreamed(2 * MEGABYTE);
  }

  @Test
  @Tag("long")
  void soAreThirtyEight() {
    assertStreamed(38 * MEGABYTE);
  }

  private static void assertStreamed(int bytes) {
    String no = "7".repeat(36);
    List<Object> arguments =
        List.of(
            IntStream.range(0, bytes / 58).mapToObj(i -> new Line(no, i)).toList(),
            "x".repeat(bytes),
            BytesValue.of(ByteString.copyFrom(new byte[bytes])));

    for (Object argument : arguments) {
      Fingerprint.of(
          new Line("loads the classes", 1), BytesValue.of(ByteString.copyFromUtf8("too")));
      assertThat(allocatedBy(() -> Fingerprint.of(argument))).isLessThan(MEGABYTE / 10);
    }
  }

  @Test
  void depthDoesNotMultiplyWhatIsAllocated() {
    String leaves = "[" + "1,".repeat(100_000) + "1]";
    byte[] flat = leaves.getBytes(UTF_8);
    byte[] deep = ("{\"a\":".repeat(199) + leaves + "}".repeat(199)).getBytes(UTF_8);
    assertThat(JsonContent.fingerprint(deep)).isNotNull();

    assertThat(allocatedBy(() -> JsonContent.fingerprint(deep)))
        .isLessThan(allocatedBy(() -> JsonContent.fingerprint(flat)) + MEGABYTE);
  }

  @Test
  void aLargeObjectThatIsReferredToOftenIsReadOnce() {
    AtomicInteger reads = new AtomicInteger();
    List<Integer> large =
        new AbstractList<>() {
          @Override
          public Integer get(int index) {
            reads.incrementAndGet();
            return index;
          }

          @Override
          public int size() {
            return 1000;
          }
        };

    Fingerprint.of(Collections.nCopies(1000, new Object[] {large}), large);

    assertThat(reads).hasValue(1000);
  }

  @Test
  void whatSaysItsSizeIsRefusedUnread() {
    assertRefused(Collections.nCopies(20_000_000, new Object()), "20,000,000 values");
    assertRefused(new boolean[20_000_000], "20,000,000 values");
    assertRefused(setOf(1_000_001, new Object()), "a map or set has more than 1,000,000 members");
    assertRefused(
        new AbstractMap<Object, Object>() {
          @Override
          public Set<Entry<Object, Object>> entrySet() {
            return setOf(1_000_001, Map.entry(new Object(), 1));
          }
        },
        "1,000,000 members");
    assertRefused(new BigDecimal("1" + "0".repeat(10_000)), "10,000 digits");
    assertThat(Fingerprint.of(new BigDecimal("9".repeat(10_000)))).hasSize(43);
  }

  @Test
  @Tag("long")
  void whatDoesNotIsRefusedAtTheLimit() {
    String million = "x".repeat(1_000_000);
    assertThat(Fingerprint.of(Collections.nCopies(250, million))).hasSize(43);
    assertRefused(Collections.nCopies(251, million), "250,000,000 characters");
    assertThat(Fingerprint.of(setOf(33, million), setOf(1_000_000, List.of()))).hasSize(43);
    assertRefused(setOf(34, million), "64 MB to sort");
    assertRefused(
        new AbstractCollection<Integer>() {
          @Override
          public Iterator<Integer> iterator() {
            return Stream.generate(() -> 1).iterator();
          }

          @Override
          public int size() {
            return Integer.MAX_VALUE;
          }
        },
        "20,000,000 values");
  }

  @Test
  void aValueOfTheJdksThatOverflowsTheStackIsAClearError() {
    Map.Entry<String, Object> entry = new AbstractMap.SimpleEntry<>("self", "");
    entry.setValue(entry);

    assertRefused(entry, "nested too deep");
  }

  private static <T> Set<T> setOf(int size, T member) {
    return new AbstractSet<>() {
      @Override
      public Iterator<T> iterator() {
        return Collections.nCopies(size, member).iterator();
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  private static void assertRefused(Object argument, String cause) {
    assertThatThrownBy(() -> Fingerprint.of(argument))
        .isInstanceOf(UnusableKeyException.class)
        .hasMessageContainingAll(cause, "give a key or compare");
  }

  private static long allocatedBy(Runnable work) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    work.run();
    return threads.getCurrentThreadAllocatedBytes() - before;
  }
}

package dev.idempotent.spring.internal.key;

import com.google.protobuf.StringValue;
import dev.idempotent.NotInFingerprint;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.Principal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.http.HttpEntity;
import org.springframework.mock.web.MockMultipartFile;
import org.springframework.ui.ExtendedModelMap;

/** Makes arguments from a seed. Stored fingerprints were taken of them, so this never changes. */
@SuppressWarnings({"UnusedVariable", "UnnecessaryStringBuilder"}) // The fingerprint reads them.
final class UntidyValues {

  private static final String CHARACTERS = "ab1 \0\u007f\u0080é\u00ff\u0100中\ud800\uffff";

  private final Random random;
  private final boolean sinceTheRelease;
  private final List<Object> made = new ArrayList<>();

  /** With {@code sinceTheRelease}, some are what the first release refused or read otherwise. */
  UntidyValues(long seed, boolean sinceTheRelease) {
    this.random = new Random(seed * 0x9e3779b97f4a7c15L);
    this.sinceTheRelease = sinceTheRelease;
  }

  @Nullable Object[] arguments() {
    return new Object[] {value(4), value(2), sinceTheRelease ? graph() : null};
  }

  private @Nullable Object value(int depth) {
    if (depth == 0 || random.nextInt(4) == 0) {
      return scalar();
    }
    if (!made.isEmpty() && random.nextInt(6) == 0) {
      return made.get(random.nextInt(made.size()));
    }
    Object value = container(depth - 1);
    made.add(value);
    return value;
  }

  private Object container(int depth) {
    return switch (random.nextInt(sinceTheRelease ? 16 : 12)) {
      case 0, 1 -> members(depth);
      case 2 -> members(depth).toArray();
      case 3 -> {
        Set<@Nullable Object> set = Collections.newSetFromMap(new IdentityHashMap<>());
        // Each is another object, or whether two are one would be up to the JVM's caches.
        members(depth)
            .forEach(
                member ->
                    set.add(
                        member instanceof String text
                            ? new StringBuilder(text)
                            : Optional.of(Optional.ofNullable(member))));
        yield set;
      }
      case 4 -> {
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        members(depth).forEach(member -> map.put(random.nextBoolean() ? text() : whole(), member));
        yield map;
      }
      case 5, 6 -> new Line(value(depth), (int) whole(), whole(), value(depth));
      case 7 -> new Primitives(random);
      case 8 -> Optional.ofNullable(value(depth));
      case 9 ->
          oneOf(
              new HttpEntity<>(text()),
              new HttpEntity<>(new ByteArrayInputStream(bytes())),
              new Named(text()),
              new ExtendedModelMap());
      case 10 ->
          oneOf(
              bytes(),
              ByteBuffer.wrap(bytes()),
              new ByteArrayResource(bytes()),
              URI.create("a:" + whole()));
      case 11 ->
          oneOf(
              random.ints(size()).toArray(),
              random.doubles(size()).toArray(),
              text().toCharArray(),
              new boolean[size()],
              new ArrayDeque<>(List.of(whole())));
      case 12 -> new Account(members(depth), value(depth), whole());
      case 13 -> new Signed(value(depth), text());
      case 14 -> StringValue.of("é".repeat(size() * 40));
      default -> new MockMultipartFile("file", text(), null, bytes());
    };
  }

  private @Nullable Object scalar() {
    return switch (random.nextInt(8)) {
      case 0 -> null;
      case 1, 2, 3 -> text();
      case 4 ->
          oneOf(whole(), (int) whole(), (short) whole(), (byte) whole(), new AtomicLong(whole()));
      case 5 ->
          oneOf(
              BigDecimal.valueOf(whole(), random.nextInt(240) - 120),
              BigInteger.valueOf(whole()).pow(3));
      case 6 -> oneOf(random.nextDouble(), random.nextFloat(), -0.0, Double.NaN, Double.MIN_VALUE);
      default ->
          oneOf(
              random.nextBoolean(),
              'c',
              TimeUnit.DAYS,
              new UUID(whole(), 1),
              Instant.ofEpochMilli(whole()),
              Duration.ofNanos(whole()),
              new java.sql.Date(random.nextInt()));
    };
  }

  /** Objects that refer to each other in any way, and several ways into them. */
  private List<Object> graph() {
    List<Node> nodes = Stream.generate(Node::new).limit(1 + random.nextInt(6)).toList();
    for (Node node : nodes) {
      node.label = random.nextInt(8) == 0 ? "x".repeat(2000) : text();
      for (int edges = random.nextInt(3); edges > 0; edges--) {
        Node other = nodes.get(random.nextInt(nodes.size()));
        node.next.add(
            oneOf(
                other,
                other,
                Optional.of(other),
                Map.of("k", other),
                new Account(List.of(), other, 0)));
      }
    }
    return Stream.generate(() -> oneOf(nodes.toArray())).limit(4).toList();
  }

  private List<@Nullable Object> members(int depth) {
    int size = size();
    List<@Nullable Object> members = new ArrayList<>();
    while (members.size() < size) {
      members.add(value(size > 4 ? Math.min(depth, 1) : depth));
    }
    return members;
  }

  private int size() {
    return random.nextInt(random.nextInt(12) == 0 ? 120 : 5);
  }

  private long whole() {
    long any = random.nextLong() >> random.nextInt(64);
    long round = (long) Math.pow(10, random.nextInt(19));
    return (long) oneOf(0L, any, any, round, round - 1, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  private String text() {
    StringBuilder text = new StringBuilder();
    int length =
        random.nextInt(40) == 0 ? 1024 * (1 + random.nextInt(2)) - 1 + random.nextInt(3) : size();
    while (text.length() < length) {
      text.append(CHARACTERS.charAt(random.nextInt(CHARACTERS.length())));
    }
    return text.toString();
  }

  private byte[] bytes() {
    byte[] bytes = new byte[size()];
    random.nextBytes(bytes);
    return bytes;
  }

  private Object oneOf(Object... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private record Line(@Nullable Object z, int count, long cents, @Nullable Object a) {}

  private record Signed(@Nullable Object content, @NotInFingerprint String nonce) {}

  private record Named(String name) implements Principal {
    @Override
    public String getName() {
      return name;
    }
  }

  private static final class Primitives {
    private final boolean flag;
    private final byte tiny;
    private final short small;
    private final char letter;
    private final float single;
    private final double ratio;
    private final Integer boxed;

    Primitives(Random random) {
      flag = random.nextBoolean();
      tiny = (byte) (random.nextInt(3) - 1);
      small = (short) random.nextInt(2);
      letter = (char) random.nextInt(2);
      single = random.nextInt(2) / 3f;
      ratio = random.nextInt(2) / -3.0;
      boxed = random.nextInt(2);
    }
  }

  private static final class Node {
    private final List<Object> next = new ArrayList<>();
    private String label = "";
  }

  private static final class Account extends ArrayList<@Nullable Object> {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("serial")
    private final @Nullable Object owner;

    private final long balance;

    Account(List<@Nullable Object> members, @Nullable Object owner, long balance) {
      super(members);
      this.owner = owner;
      this.balance = balance;
    }
  }
}

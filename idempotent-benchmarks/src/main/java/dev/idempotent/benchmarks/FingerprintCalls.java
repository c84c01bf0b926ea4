package dev.idempotent.benchmarks;

import dev.idempotent.internal.guard.Hash;
import java.io.OutputStream;
import java.security.DigestException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import tools.jackson.databind.json.JsonMapper;

/** A guarded call without a key, and Jackson writing the same arguments to a digest. */
@State(Scope.Benchmark)
public class FingerprintCalls {

  private static final int BYTES_OF_A_LINE = 58;

  /** The class's name, and the fields' names and values, in UTF-16 with five bytes before each. */
  private static final int HASHED_IN_A_LINE = 207;

  /** In the list, a line is its hash behind two headers. */
  private static final int HASHED_FOR_A_LINE = 42;

  private static final JsonMapper JSON = new JsonMapper();
  private static final List<Contenders.Receipt> LINES_1_MB = lines(1 << 20);
  private static final List<Contenders.Receipt> LINES_10_MB = lines(10 << 20);

  @Benchmark
  public void arguments1Mb() {
    Rig.CONTENDERS.fingerprinted(Rig.freshOrder(), LINES_1_MB);
  }

  @Benchmark
  public void arguments10Mb() {
    Rig.CONTENDERS.fingerprinted(Rig.freshOrder(), LINES_10_MB);
  }

  @Benchmark
  public byte[] jackson1Mb() {
    return digestOf(LINES_1_MB);
  }

  @Benchmark
  public byte[] jackson10Mb() {
    return digestOf(LINES_10_MB);
  }

  /** The floor: SHA-256 alone, over as many bytes in as many pieces as the stored format has. */
  @Benchmark
  public byte[] hashingAlone1Mb() throws DigestException {
    MessageDigest line = Hash.digest();
    MessageDigest all = Hash.digest();
    byte[] bytes = new byte[HASHED_IN_A_LINE];
    for (int i = 0; i < LINES_1_MB.size(); i++) {
      line.update(bytes);
      line.digest(bytes, 0, bytes.length);
      all.update(bytes, 0, HASHED_FOR_A_LINE);
    }
    return all.digest();
  }

  private static byte[] digestOf(List<Contenders.Receipt> lines) {
    MessageDigest digest = Hash.digest();
    JSON.writeValue(
        new DigestOutputStream(OutputStream.nullOutputStream(), digest),
        List.of(Rig.freshOrder(), lines));
    return digest.digest();
  }

  private static List<Contenders.Receipt> lines(int bytes) {
    return Stream.generate(() -> new Contenders.Receipt(Rig.freshOrder().no(), 4200))
        .limit(bytes / BYTES_OF_A_LINE)
        .toList();
  }
}

package dev.idempotent.benchmarks;

import dev.idempotent.internal.guard.Hash;
import java.io.OutputStream;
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

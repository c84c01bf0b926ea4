package dev.idempotent.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.DuplicateRequestException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** The JMH benchmarks. {@link Report} runs them in turns. */
@State(Scope.Thread)
public class Calls {

  private final Contenders.Order taken = Rig.freshOrder();
  private final String url =
      "http://127.0.0.1:" + Rig.APP.getEnvironment().getProperty("local.server.port");

  @Setup
  public void takeOneKey() {
    // pig4cloud's aspect works only within a request, so all get one.
    RequestContextHolder.setRequestAttributes(
        new ServletRequestAttributes(new MockHttpServletRequest()));
    setIfAbsent(taken);
    Rig.CONTENDERS.ours(taken);
    Rig.CONTENDERS.replayed(taken);
  }

  @Benchmark
  public boolean bare() {
    return setIfAbsent(Rig.freshOrder());
  }

  @Benchmark
  public boolean bareDuplicate() {
    return setIfAbsent(taken);
  }

  /** The floor of a first call: the store's claim, with no guard around it and no completion. */
  @Benchmark
  public Object claimAlone() {
    return Rig.STORE.claim("idem:" + Rig.freshOrder().no(), 1, Rig.TTL).join();
  }

  /** The floor of a replayed call: the store's claim, and then its completion. */
  @Benchmark
  public Object claimAndComplete() {
    return Floors.claimAndComplete(Rig.STORE, new byte[100]).join();
  }

  /** The floor of a durable call: the claim and the row, written by hand, and no completion. */
  @Benchmark
  public void claimAndRow() {
    claimAlone();
    Rig.CONTENDERS.withRow(Rig.freshOrder());
  }

  @Benchmark
  public void handWritten() {
    Rig.CONTENDERS.handWritten(Rig.freshOrder());
  }

  @Benchmark
  public void pig4cloud() {
    Rig.CONTENDERS.pig4cloud(Rig.freshOrder());
  }

  @Benchmark
  public void ours() {
    Rig.CONTENDERS.ours(Rig.freshOrder());
  }

  @Benchmark
  public Object oursDuplicate() {
    try {
      Rig.CONTENDERS.ours(taken);
    } catch (DuplicateRequestException expected) {
      return expected;
    }
    throw new IllegalStateException("A duplicate ran");
  }

  @Benchmark
  public Object replayFirst() {
    return Rig.CONTENDERS.replayed(Rig.freshOrder());
  }

  @Benchmark
  public Object replayRetry() {
    return Rig.CONTENDERS.replayed(taken);
  }

  @Benchmark
  public boolean clusterBare() {
    return ClientRig.CLUSTER.get().bare();
  }

  @Benchmark
  public void clusterOurs() {
    ClientRig.CLUSTER.get().ours();
  }

  @Benchmark
  public CompletableFuture<Boolean> clusterStoreAlone() {
    return ClientRig.CLUSTER.get().unguarded();
  }

  @Benchmark
  public boolean jedisBare() {
    return ClientRig.JEDIS.get().bare();
  }

  @Benchmark
  public void jedisOurs() {
    ClientRig.JEDIS.get().ours();
  }

  @Benchmark
  public void transaction() {
    Rig.CONTENDERS.transaction(Rig.freshOrder());
  }

  @Benchmark
  public void durable() {
    Rig.CONTENDERS.durable(Rig.freshOrder());
  }

  @Benchmark
  public Object paymentBare() {
    return Rig.PAYMENTS.bare(Rig.freshOrder());
  }

  @Benchmark
  public Object paymentResumable() {
    return Rig.PAYMENTS.resumable(Rig.freshOrder());
  }

  @Benchmark
  public Object paymentByHand() {
    claimAlone();
    return Rig.PAYMENTS.recordedByHand(Rig.freshOrder());
  }

  @Benchmark
  public Object paymentDbos() throws SQLException {
    return DbosPayments.pay(Rig.freshOrder());
  }

  @Benchmark
  public Object dueRecoveries() {
    return Rig.PAYMENT_RECORDS.due(16).join();
  }

  @Benchmark
  public byte[] httpUnguarded() throws IOException {
    return post("/unguarded");
  }

  @Benchmark
  public byte[] httpGuarded() throws IOException {
    return post("/guarded");
  }

  private static boolean setIfAbsent(Contenders.Order order) {
    return Floors.setIfAbsent(Rig.TEMPLATE, order);
  }

  private byte[] post(String path) throws IOException {
    HttpURLConnection http = (HttpURLConnection) URI.create(url + path).toURL().openConnection();
    http.setRequestProperty("Content-Type", "application/json");
    http.setDoOutput(true);
    http.getOutputStream().write(("{\"no\":\"" + Rig.freshOrder().no() + "\"}").getBytes(UTF_8));
    try (InputStream body = http.getInputStream()) {
      return body.readAllBytes();
    }
  }
}

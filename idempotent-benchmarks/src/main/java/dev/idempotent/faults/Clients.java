package dev.idempotent.faults;

import dev.idempotent.faults.CardPayments.Point;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import tools.jackson.databind.json.JsonMapper;

/**
 * Clients that click twice, retry until they have a final answer, and send again later. Some of
 * those who pay by card send one request and never come back.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A delivery that breaks stays open, which is reported.
final class Clients implements AutoCloseable {

  private static final int AT_ONCE = 24;

  /** More than an instance has request threads. */
  private static final int SURGE = 250;

  private static final Duration TIMEOUT = Duration.ofSeconds(3);
  private static final int SLOW_MILLIS = 2500;
  private static final Duration LINGERING = Duration.ofSeconds(1);
  private static final List<Point> POINTS = List.of(Point.values());
  private static final List<Mode> MODES = List.of(Mode.values());

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).executor(Runnable::run).build();
  private final ScheduledExecutorService threads =
      new ScheduledThreadPoolExecutor(4 * AT_ONCE, new ThreadPoolExecutor.DiscardPolicy());
  private final Queue<Exchange> history = new ConcurrentLinkedQueue<>();
  private final Map<Delivery, Mode> open = new ConcurrentHashMap<>();
  private final AtomicLong payments = new AtomicLong();
  private final AtomicInteger requests = new AtomicInteger();
  private final AtomicInteger answered = new AtomicInteger();
  private final Deployment deployment;
  private final long seed;
  private volatile boolean paying = true;
  private volatile boolean resting;

  Clients(Deployment deployment, long seed) {
    this.deployment = deployment;
    this.seed = seed;
    for (int i = 0; i < AT_ONCE; i++) {
      threads.execute(this::pay);
    }
  }

  int answered() {
    return answered.get();
  }

  /**
   * Starts a slow payment in each mode of one step, and returns that of the hand-written aspect.
   */
  long occupy(Instance instance) {
    long payment = 0;
    for (Mode mode : Mode.ofOneStep()) {
      payment = payments.incrementAndGet();
      Delivery delivery = new Delivery(payment, mode, new SplittableRandom(seed + payment));
      threads.execute(() -> delivery.send(instance, SLOW_MILLIS, Point.IN_OPEN, false));
    }
    return payment;
  }

  /**
   * Starts a card payment that lingers at each point, and waits until the provider has charged the
   * one that lingers in the charge. It gives up after three tries, so that faults still overlap.
   */
  Strike occupyWithCards(Instance instance) {
    List<Long> all = new ArrayList<>();
    for (int tries = 0; tries < 3; tries++) {
      Map<Point, Delivery> started = new EnumMap<>(Point.class);
      for (Point point : POINTS) {
        long payment = payments.incrementAndGet();
        Delivery delivery =
            new Delivery(payment, Mode.RESUMABLE, new SplittableRandom(seed + payment));
        threads.execute(() -> delivery.send(instance, (int) LINGERING.toMillis(), point, false));
        started.put(point, delivery);
        all.add(payment);
      }
      Delivery charging = Objects.requireNonNull(started.get(Point.IN_CHARGE));
      if (Time.await(LINGERING, () -> deployment.provider.hasCharged(charging.payment))
          && !charging.firstRequestEnded) {
        return new Strike(all, true);
      }
    }
    return new Strike(all, false);
  }

  /** Sends many new payments to one instance at once, and waits until each has had a first try. */
  void surge(Instance instance) {
    ExecutorService senders = Executors.newCachedThreadPool();
    for (int i = 0; i < SURGE; i++) {
      long payment = payments.incrementAndGet();
      Delivery delivery =
          new Delivery(payment, MODES.get(i % MODES.size()), new SplittableRandom(seed + payment));
      senders.execute(() -> delivery.send(instance, 0, Point.IN_OPEN, false));
    }
    senders.shutdown();
    Time.require("the surge to end", senders::isTerminated);
  }

  /** Starts no ordinary payment until the wait is over. Retries go on. */
  void restWhile(Runnable wait) {
    resting = true;
    try {
      wait.run();
    } finally {
      resting = false;
    }
  }

  void stopPaying() {
    paying = false;
  }

  /** Returns whether every delivery in these modes has its final answer. */
  boolean areDone(Predicate<Mode> modes) {
    return open.values().stream().noneMatch(modes);
  }

  /** Returns the payments of which a delivery has no final answer. */
  List<Long> undecided() {
    return open.keySet().stream().map(delivery -> delivery.payment).distinct().toList();
  }

  List<Exchange> history() {
    return new ArrayList<>(history);
  }

  private void pay() {
    if (!paying) {
      return;
    }
    if (resting) {
      threads.schedule(this::pay, 100, TimeUnit.MILLISECONDS);
      return;
    }
    long payment = payments.incrementAndGet();
    SplittableRandom random = new SplittableRandom(seed + payment);
    Mode mode = MODES.get(random.nextInt(MODES.size()));
    if (comesBack(payment, mode)) {
      if (random.nextBoolean()) {
        new Delivery(payment, mode, random.split()).sendAfter(0);
      }
      for (int again = random.nextInt(3); again > 0; again--) {
        new Delivery(payment, mode, random.split()).sendAfter(random.nextInt(5000));
      }
    }
    boolean decided = new Delivery(payment, mode, random.split()).send();
    // In an outage answers come at once, and new payments would pile up without end.
    threads.schedule(this::pay, decided ? 0 : 100, TimeUnit.MILLISECONDS);
  }

  private static boolean comesBack(long payment, Mode mode) {
    return mode != Mode.RESUMABLE || payment % 3 != 0;
  }

  @Override
  public void close() {
    threads.shutdownNow();
    Time.require("the clients to end", threads::isTerminated);
  }

  /** One sender's attempts to get one payment booked. */
  private final class Delivery {

    private final long payment;
    private final Mode mode;
    private final SplittableRandom random;
    private int pause = 100;
    private volatile boolean firstRequestEnded;

    Delivery(long payment, Mode mode, SplittableRandom random) {
      this.payment = payment;
      this.mode = mode;
      this.random = random;
      open.put(this, mode);
    }

    void sendAfter(int millis) {
      threads.schedule(() -> send(), millis, TimeUnit.MILLISECONDS);
    }

    boolean send() {
      return send(
          deployment.pick(random),
          random.nextInt(50) == 0 ? random.nextInt(500) : 0,
          POINTS.get(random.nextInt(POINTS.size())),
          random.nextInt(10) == 0);
    }

    /** Only a card payment heeds the point, and only the others can be declined. */
    boolean send(Instance instance, int workMillis, Point slowAt, boolean decline) {
      int number = requests.incrementAndGet();
      String url = "http://%s:%d/%s/%d";
      Exchange exchange =
          exchange(
              number,
              HttpRequest.newBuilder(
                      URI.create(
                          url.formatted(
                              instance.proxy.host(), instance.proxy.port(), mode, payment)))
                  .header("Idempotency-Key", String.valueOf(payment))
                  .header("Request", String.valueOf(number))
                  .header("Work-Millis", String.valueOf(workMillis))
                  .header("Slow-At", slowAt.name())
                  .header("Decline", String.valueOf(decline))
                  .timeout(TIMEOUT)
                  .POST(HttpRequest.BodyPublishers.noBody())
                  .build());
      history.add(exchange);
      firstRequestEnded = true;
      if (exchange.endsRetries() || !comesBack(payment, mode)) {
        open.remove(this);
      } else {
        sendAfter(random.nextInt(pause / 2, pause));
        pause = Math.min(2 * pause, 4000);
      }
      return exchange.endsRetries();
    }

    private Exchange exchange(int number, HttpRequest request) {
      long sentAt = System.currentTimeMillis();
      HttpResponse<String> response;
      try {
        response = http.send(request, HttpResponse.BodyHandlers.ofString());
      } catch (IOException | InterruptedException unanswered) {
        return new Exchange(number, payment, mode, sentAt, Exchange.NONE, 0);
      }
      answered.incrementAndGet();
      String body = response.body();
      String answer =
          switch (response.statusCode()) {
            case 200 -> Exchange.BOOKED;
            case 402 -> Exchange.DECLINED;
            case 409, 503 -> JsonMapper.shared().readTree(body).path("code").asString();
            default -> response.statusCode() + " " + body;
          };
      int bookedBy = response.statusCode() == 200 ? Integer.parseInt(body) : 0;
      return new Exchange(number, payment, mode, sentAt, answer, bookedBy);
    }
  }
}

package dev.idempotent.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * Makes payments under a seeded schedule of faults, and checks the ledger.
 *
 * @param rounds how often each {@link Fault} occurs
 * @param requests how many requests are answered at least; the faults are spread over them
 * @param patience how long the clients of the modes without a database record go on retrying in the
 *     end
 */
record FaultRun(long seed, int rounds, int requests, Duration patience) {

  /** Takes a seed, the rounds and the requests. Exits with 1 if a promise was broken. */
  public static void main(String[] arguments) {
    FaultRun run =
        new FaultRun(
            Long.parseLong(arguments[0]),
            Integer.parseInt(arguments[1]),
            Integer.parseInt(arguments[2]),
            Duration.ofSeconds(60));
    Result report = run.run();
    System.out.printf(
        "%nSeed %d, %d faults%n%n%s%n",
        run.seed, run.rounds * Fault.values().length, report.tables());
    report.broken().stream().limit(10).forEach(System.out::println);
    System.out.println("Payments in which a promise was broken: " + report.broken().size());
    System.exit(report.broken().isEmpty() ? 0 : 1);
  }

  Result run() {
    try (Deployment deployment = new Deployment()) {
      Clients clients = new Clients(deployment, seed);
      List<Strike> strikes;
      try (clients) {
        strikes = inflictAll(deployment, clients);
        awaitAnswers(clients, requests);
        clients.stopPaying();
        Time.await(Duration.ofMinutes(2), () -> clients.areDone(Mode::isDurable));
        Time.await(patience, () -> clients.areDone(mode -> true));
        Time.await(Duration.ofMinutes(3), () -> deployment.unfinishedKeys().isEmpty());
      }
      deployment.stopInstances();
      return check(deployment, clients, strikes);
    }
  }

  private static Result check(Deployment deployment, Clients clients, List<Strike> strikes) {
    List<Exchange> history = clients.history();
    return new Result(
        new Report(
            Checker.check(
                history.stream().filter(sent -> sent.mode() != Mode.RESUMABLE).toList(),
                deployment.ledger(),
                deployment.redis.losses(),
                clients.undecided())),
        new CardReport(
            CardChecker.collect(
                history.stream().filter(sent -> sent.mode() == Mode.RESUMABLE).toList(),
                deployment.opened(),
                deployment.provider.ledger(),
                deployment.closed(),
                clients.undecided()),
            deployment.unfinishedKeys(),
            strikes));
  }

  private List<Strike> inflictAll(Deployment deployment, Clients clients) {
    Random seeds = new Random(seed);
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<CompletableFuture<List<Strike>>> lanes = new ArrayList<>();
      for (List<Fault> faults : Fault.lanes()) {
        Random random = new Random(seeds.nextLong());
        lanes.add(
            CompletableFuture.supplyAsync(
                () -> inflict(faults, random, deployment, clients), threads));
      }
      return lanes.stream().flatMap(lane -> lane.join().stream()).toList();
    } finally {
      threads.shutdownNow();
    }
  }

  private List<Strike> inflict(
      List<Fault> faults, Random random, Deployment deployment, Clients clients) {
    List<Fault> schedule = new ArrayList<>();
    Collections.nCopies(rounds, faults).forEach(schedule::addAll);
    Collections.shuffle(schedule, random);
    List<Strike> strikes = new ArrayList<>();
    for (int i = 0; i < schedule.size(); i++) {
      awaitAnswers(clients, (int) ((i + random.nextDouble(0.5, 1)) * requests / schedule.size()));
      System.out.printf(
          "%d  %,7d answers  %s%n",
          System.currentTimeMillis(), clients.answered(), schedule.get(i));
      strikes.add(schedule.get(i).inflict(deployment, clients, random));
    }
    return strikes;
  }

  private static void awaitAnswers(Clients clients, int count) {
    Time.require(count + " answers", () -> clients.answered() >= count);
  }

  /** The reports on the payments of one step, and on those by card. */
  record Result(Report bookings, CardReport cards) {

    List<String> broken() {
      return Stream.concat(cards.broken().stream(), bookings.broken().stream().map(String::valueOf))
          .toList();
    }

    String tables() {
      return bookings.tables() + "\n" + cards.tables();
    }
  }
}

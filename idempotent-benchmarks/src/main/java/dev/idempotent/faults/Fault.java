package dev.idempotent.faults;

import dev.idempotent.servers.ChildJvm;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.servers.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** What can go wrong. Each fault is over when {@link #inflict} returns, but for a JVM's start. */
enum Fault {
  KILL_INSTANCE,
  FREEZE_INSTANCE,
  FREEZE_INSTANCE_PAST_LEASE,
  CUT_CLIENTS,
  LOSE_RESPONSES,
  CUT_DATABASE,
  LOSE_DATABASE_REPLIES,
  SLOW_DATABASE,
  OVERLOAD,
  CUT_PROVIDER,
  LOSE_PROVIDER_REPLIES,
  CUT_REDIS,
  LOSE_REDIS_REPLIES,
  SLOW_REDIS,
  SILENCE_REDIS,
  FILL_REDIS,
  FREEZE_REDIS,
  RESTART_REDIS_WITH_DATA,
  RESTART_REDIS_EMPTY,
  FAIL_OVER_KILLED,
  FAIL_OVER_FROZEN;

  private static final Set<Fault> OUTLASTING_A_LEASE =
      Set.of(KILL_INSTANCE, FREEZE_INSTANCE_PAST_LEASE, OVERLOAD, FILL_REDIS);

  /** The two lists run side by side, so that their faults overlap. */
  static List<List<Fault>> lanes() {
    List<Fault> all = List.of(values());
    int firstOfRedis = all.indexOf(CUT_REDIS);
    return List.of(all.subList(0, firstOfRedis), all.subList(firstOfRedis, all.size()));
  }

  Strike inflict(Deployment deployment, Clients clients, Random random) {
    Instance instance = deployment.pick(random);
    Duration moment = Duration.ofMillis(random.nextInt(200, 1000));
    RedisSet redis = deployment.redis;
    if (this == KILL_INSTANCE) {
      // On a loaded machine the clients' traffic can starve a starting JVM for minutes.
      clients.restWhile(() -> Time.require("a second instance", () -> deployment.up().size() > 1));
    }
    if (OUTLASTING_A_LEASE.contains(this)) {
      occupy(instance, clients, redis);
    }
    Strike strike = clients.occupyWithCards(instance);
    switch (this) {
      case KILL_INSTANCE -> instance.killAndRestart();
      case FREEZE_INSTANCE -> freeze(instance.ready(), moment);
      case FREEZE_INSTANCE_PAST_LEASE -> freeze(instance.ready(), moment.plusSeconds(3));
      case CUT_CLIENTS -> cut(instance.proxy, moment);
      case LOSE_RESPONSES -> loseReplies(instance.proxy, moment);
      case CUT_DATABASE -> cut(deployment.databaseProxy, moment);
      case LOSE_DATABASE_REPLIES -> loseReplies(deployment.databaseProxy, moment);
      case SLOW_DATABASE ->
          delay(
              deployment.databaseProxy,
              moment.dividedBy(4),
              () -> Time.pass(moment.plusSeconds(2)));
      case OVERLOAD ->
          delay(deployment.databaseProxy, Duration.ofMillis(30), () -> clients.surge(instance));
      case CUT_PROVIDER -> cut(deployment.provider.proxy, moment);
      case LOSE_PROVIDER_REPLIES -> loseReplies(deployment.provider.proxy, moment);
      case CUT_REDIS -> cut(redis.proxy(), moment);
      case LOSE_REDIS_REPLIES -> loseReplies(redis.proxy(), moment);
      case SLOW_REDIS ->
          delay(redis.proxy(), moment.plusMillis(500), () -> Time.pass(moment.plusSeconds(2)));
      case SILENCE_REDIS -> silence(redis.proxy(), moment.plusSeconds(2));
      case FILL_REDIS -> redis.beFull(moment.plusSeconds(2));
      case FREEZE_REDIS -> {
        RedisServer master = redis.master();
        master.freeze();
        Time.pass(moment.plusSeconds(2));
        master.thaw();
      }
      case RESTART_REDIS_WITH_DATA -> redis.restartWithData();
      case RESTART_REDIS_EMPTY -> redis.restartEmpty();
      case FAIL_OVER_KILLED -> redis.failOverKilled(moment);
      case FAIL_OVER_FROZEN -> redis.failOverFrozen(moment);
    }
    return strike;
  }

  /** Gives the instance a slow call in each mode of one step, so that the fault hits some. */
  private static void occupy(Instance instance, Clients clients, RedisSet redis) {
    Time.require(
        "a slow call to start",
        () -> {
          String key = HandWrittenAspect.PREFIX + clients.occupy(instance);
          return Time.await(Duration.ofSeconds(1), () -> redis.holds(key));
        });
  }

  private static void freeze(ChildJvm jvm, Duration time) {
    jvm.freeze();
    Time.pass(time);
    jvm.thaw();
  }

  private static void cut(TcpProxy proxy, Duration time) {
    proxy.refuse();
    Time.pass(time);
    proxy.resume();
  }

  private static void delay(TcpProxy proxy, Duration latency, Runnable meanwhile) {
    proxy.delayReplies(latency);
    meanwhile.run();
    proxy.resume();
  }

  private static void silence(TcpProxy proxy, Duration time) {
    proxy.silence();
    Time.pass(time);
    proxy.resume();
    // The guard opens a new connection. The hand-written aspect would wait on its dead one for
    // ever.
    Time.pass(Duration.ofSeconds(2));
    proxy.cut();
  }

  private static void loseReplies(TcpProxy proxy, Duration time) {
    for (int i = 0; i < 10; i++) {
      proxy.loseNextReply();
      Time.pass(time.dividedBy(10));
    }
  }
}

package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Fact;
import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.KeyScope;
import dev.idempotent.spring.internal.codec.Encryption;
import dev.idempotent.spring.internal.compat.KotlinTypes;
import dev.idempotent.spring.internal.key.Callers;
import dev.idempotent.spring.internal.key.Expressions;
import dev.idempotent.spring.internal.key.Reading;
import dev.idempotent.spring.internal.key.UnusableKeyException;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.ResultKind;
import dev.idempotent.spring.internal.policy.Sameness;
import dev.idempotent.spring.internal.policy.SentRequest;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.MessageSource;
import org.springframework.util.StringUtils;

/**
 * Makes a {@link Call} from a policy, its arguments and its caller, with the application's own
 * choices: tenant, failures and texts. It runs the application's beans, so never on an event loop.
 */
public final class Calls {
  private static final Set<ErrorCode> TOLD_TO_DUPLICATES =
      Set.of(ErrorCode.DUPLICATE_REQUEST, ErrorCode.REQUEST_IN_PROGRESS);

  private final Origin.@Nullable Source origins;
  private final @Nullable SentRequests sentRequests;
  private final Callers callers;
  private final Encryption encryption;
  private final String prefix;
  private final @Nullable KeyScope scope;
  private final ReturnedFailures failures;
  private final MessageSource messages;
  private final Set<Field> reportedStamps = ConcurrentHashMap.newKeySet();

  Calls(
      ApplicationContext context,
      IdempotentProperties properties,
      Callers callers,
      Encryption encryption) {
    this.encryption = encryption;
    this.origins = context.getBeanProvider(Origin.Source.class).getIfAvailable();
    this.sentRequests = context.getBeanProvider(SentRequests.class).getIfAvailable();
    this.callers = callers;
    this.prefix = properties.keyPrefix();
    this.scope =
        properties.enabled() ? context.getBeanProvider(KeyScope.class).getIfAvailable() : null;
    this.failures = new ReturnedFailures(context);
    this.messages = context;
  }

  /** Returns where the call on this thread comes from. It is to be read on this thread only. */
  public Origin origin() {
    Origin carried = Origin.CARRIED.get();
    return carried != null ? carried : origins == null ? Origin.THREAD : origins.current();
  }

  /** Adds what this thread's client has sent, if the method's arguments do not show that. */
  Origin withSent(Origin origin, Policy policy, @Nullable Object[] arguments) {
    SentRequest wanted = policy.sameness().sent();
    return wanted == null || sentRequests == null
        ? origin
        : origin.withSent(sentRequests.fingerprint(policy, wanted, arguments));
  }

  /**
   * Returns a method's call, or null if it is to run unguarded.
   *
   * @param subscriber the consumer group or queue that narrows the namespace, or empty
   * @throws IdempotencyException if it has no usable key
   */
  public @Nullable Call of(
      GuardedInvocation invocation, Origin origin, String subscriber, Reply reply) {
    Policy policy = invocation.policy();
    // Only a plain false lifts the guard: a null is doubt.
    if (Boolean.FALSE.equals(test(policy.condition(), invocation.arguments(), origin, null))) {
      return null;
    }
    String suffix = subscriber.isEmpty() ? "" : "@" + Keys.bounded(subscriber);
    return keyed(invocation, origin, suffix, policy.sameness(), policy.codec(), reply);
  }

  /**
   * Returns the call of a front that has its own way to find the key or to store the result.
   *
   * @param suffix follows the operation's name in the namespace
   */
  public Call keyed(
      GuardedInvocation invocation,
      Origin origin,
      String suffix,
      Sameness sameness,
      Replay.@Nullable Codec codec,
      Reply reply) {
    Policy policy = invocation.policy();
    @Nullable Object[] arguments = invocation.arguments();
    // A phone's address changes between retries.
    boolean byAddress = policy.type() != Policy.Type.IDEMPOTENCY_KEY;
    CallNames names = names(byAddress, sameness, arguments, origin, codec != null);
    reportStamp(names.today.stamp(), policy.method());
    String inherited = Keys.part(policy.operation().name().concat(suffix));
    String heir = invocation.heir();
    String own = inherited.concat(heir);
    List<FormerKey> formers = names.formerKeys(key -> storeKey(origin, own, key));
    if (!heir.isEmpty()) {

      // The first release kept all heirs' keys in one namespace.
      Stream<FormerKey> common =
          Stream.concat(
              Stream.of(
                  new FormerKey(
                      storeKey(origin, inherited, names.key),
                      names.callerInReceipt(),
                      names.request,
                      FormerKey.Kind.SHARED)),
              names.formerKeys(key -> storeKey(origin, inherited, key)).stream()
                  .map(FormerKey::shared));
      formers = Stream.concat(formers.stream(), common).distinct().toList();
    }
    String whole = storeKey(origin, own, names.key);
    return new Call(
        policy.operation(),
        whole,
        formers,
        result ->
            (!policy.replayErrors()
                    && !reply.isFinal(result)
                    && (reply.reportsFailure() || failures.test(policy, arguments, result)))
                || Boolean.TRUE.equals(
                    test(policy.releaseIf(), arguments, origin, KotlinTypes.unboxResult(result))),
        codec == null ? null : replay(names, whole, formers, codec, sameness),
        policy.kind() == ResultKind.VALUE ? policy.callersTransaction() : outlived(policy),
        wording(origin, policy.message()));
  }

  private CallNames names(
      boolean byAddress,
      Sameness sameness,
      @Nullable Object[] arguments,
      Origin origin,
      boolean replays) {
    try {
      return new CallNames(callers, byAddress, sameness, arguments, origin, replays);
    } catch (UnusableKeyException unusable) {
      throw unusable.worded(wording(origin));
    }
  }

  /** Every replay is made here, for methods and blocks alike. */
  private Replay replay(
      CallNames names,
      String whole,
      List<FormerKey> formers,
      Replay.Codec codec,
      Sameness sameness) {
    return new Replay(
        names.callerInReceipt(),
        names.request,
        encryption.boundTo(whole, formers, codec),
        sameness.shared());
  }

  private @Nullable Boolean test(
      Expressions.@Nullable Condition condition,
      @Nullable Object[] arguments,
      Origin origin,
      @Nullable Object result) {
    return condition == null
        ? null
        : condition.test(arguments, new Reading(origin, () -> callers.of(origin), false), result);
  }

  private void reportStamp(@Nullable Field stamp, Object method) {
    if (stamp != null && reportedStamps.add(stamp)) {
      LogFactory.getLog(Calls.class)
          .warn(
              "An argument of "
                  + method
                  + " has the field "
                  + stamp.getDeclaringClass().getSimpleName()
                  + "."
                  + stamp.getName()
                  + ", which its constructor fills anew each time. A key that is made from it misses duplicates, and REPLAY does not compare it. Mark it @NotInFingerprint, or set key and compare.");
    }
  }

  /** Returns the call of a block of code. */
  public Call ofBlock(
      Operation operation,
      @Nullable String namespace,
      String key,
      String message,
      CallerTransaction transaction) {
    Origin origin = origin();
    return new Call(
        operation,
        storeKey(origin, namespace, key),
        List.of(),
        result -> failures.test(new Object[0], result),
        null,
        transaction,
        wording(origin, message));
  }

  /**
   * Returns a block's call with a replay, whose receipt is that of an {@code @Idempotent} method.
   *
   * @param request what counts as that method's arguments, or null to compare nothing
   */
  public Call replaying(
      Call call, Replay.Codec codec, @Nullable Object @Nullable [] request, boolean shared) {
    Sameness sameness =
        new Sameness(
            (arguments, reading) -> call.key(),
            (arguments, reading) ->
                request == null ? Replay.ANY_REQUEST : reading.fingerprint(arguments),
            shared,
            null);
    CallNames names =
        names(true, sameness, request == null ? new Object[0] : request, origin(), true);
    reportStamp(names.today.stamp(), call.operation().name());
    List<FormerKey> formers = names.formerKeys(key -> key);
    return new Call(
        call.operation(),
        call.key(),
        formers,
        call.failed(),
        replay(names, call.key(), formers, codec, sameness),
        call.transaction(),
        call.wording());
  }

  /** Returns the {@link Keys#whole} key, with the caller's tenant. */
  public String storeKey(CallContext caller, @Nullable String namespace, @Nullable String key) {
    if (key == null || key.isBlank()) {
      throw wording(caller).errorAbout(ErrorCode.KEY_MISSING, "the key is blank");
    }
    String tenant = scope == null ? null : scope.scope(caller);
    if (scope != null && !StringUtils.hasText(tenant)) {
      throw wording(caller).errorAbout(ErrorCode.KEY_MISSING, "the KeyScope bean gave no tenant");
    }
    return Keys.whole(prefix, tenant, namespace, key);
  }

  /** Work that ends on another thread must find this thread's transaction now. */
  private static CallerTransaction outlived(Policy policy) {
    if (!(policy.callersTransaction() instanceof ThreadTransaction thread)) {
      return CallerTransaction.NONE;
    }
    if (policy.kind() == ResultKind.CALLABLE || policy.kind() == ResultKind.WEB_ASYNC_TASK) {
      // A callable follows the thread that runs it, unless its method has written in this one.
      return policy.transaction().isDeclared()
          ? thread.outlived(Fact.CALLER_ROLLED_BACK).orElse(thread)
          : thread;
    }
    // A rollback undoes only the part of the work that ran on this thread.
    return thread.outlived(Fact.IN_DOUBT).orElse(CallerTransaction.NONE);
  }

  /** Words errors for one caller: by the application's {@code idempotent.<code>}, else as we do. */
  public Wording wording(CallContext caller) {
    return wording(caller, "");
  }

  /** An annotation's message goes first. It is text, or {@code {code}} from the message source. */
  private Wording wording(CallContext caller, String message) {
    return code -> {
      boolean own = !message.isEmpty() && TOLD_TO_DUPLICATES.contains(code);
      if (own && !(message.startsWith("{") && message.endsWith("}"))) {
        return message;
      }
      Locale locale = caller.locale();
      String name = own ? message.substring(1, message.length() - 1) : "idempotent." + code.code();
      return Objects.requireNonNullElse(
          messages.getMessage(name, null, code.text(locale), locale), code.text(locale));
    };
  }

  /** Waits for the store. If it fails, this thread's caller gets {@code store_unavailable}. */
  public <T> T await(CompletableFuture<T> storeOperation) {
    try {
      return storeOperation.join();
    } catch (CompletionException failure) {
      throw wording(origin()).error(ErrorCode.STORE_UNAVAILABLE, failure.getCause());
    }
  }
}

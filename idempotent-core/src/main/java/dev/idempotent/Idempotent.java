package dev.idempotent;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/**
 * Runs a method once for each key, however often it is called and on however many instances.
 *
 * <p>The key is claimed before the method runs. A return completes it, so that duplicates are
 * turned away for {@link #ttl()}. A failure releases it, so that a retry runs.
 *
 * <p>Goes on a bean's method, on an interface's method, or on an annotation of your own. As with
 * all proxy-based advice, a call from within the same object is not seen.
 *
 * <h2>What counts as a failure</h2>
 *
 * <p>Beside an exception, these release the key, also inside an {@code Optional} or an {@code
 * HttpEntity}:
 *
 * <ul>
 *   <li>a {@code ResponseEntity}, {@code ModelAndView} or {@code Rendering} with status 400 or
 *       above, a {@code ProblemDetail}, an {@code ErrorResponse}, a returned {@code Throwable}, or
 *       Vavr's {@code Try.Failure};
 *   <li>such a status that the method sets on the response, or that a handler's
 *       {@code @ResponseStatus} gives to a result without a status of its own;
 *   <li>a return while the method's {@code BindingResult} has errors;
 *   <li>a result for which a {@code ResultClassifier} bean or {@code releaseIf} is true. If either
 *       throws, the error is logged and the key completes;
 *   <li>a nested guard's refusal that the method lets through, since that was about another key.
 * </ul>
 *
 * <p>The key completes if the method throws a {@code DuplicateRequestException} of its own, or
 * throws because its client hung up while it wrote the response, unless its transaction is rolled
 * back. It also completes after a {@code forward:} to a page that fails: only
 * {@code @IdempotencyKey} sees that page's status.
 *
 * <h2>Transactions</h2>
 *
 * <ul>
 *   <li>A refused commit releases the key, and so does a return after {@code setRollbackOnly()}.
 *       Once the commit stands the key completes, even if an {@code afterCommit} callback throws.
 *   <li>If the connection breaks during any commit on the method's thread, the writes may stand, so
 *       the key stays as {@code outcome_unknown}, also if the method catches that failure. This is
 *       the only rule that covers transactions of the beans that the method calls, since the guard
 *       cannot know which of them is the work.
 *   <li>A transaction that an advisor declares, such as a {@code txAdvice}, counts like
 *       {@code @Transactional}. {@code @Async} and {@code @EnableTransactionManagement(order = 0)}
 *       change nothing.
 *   <li>If a fallback returns after a rollback, the key is released, unless a later attempt commits
 *       or joins the caller's transaction.
 *   <li>While a caller's transaction is open, the key is in progress for others and done for that
 *       transaction. A rollback to a savepoint from before the call releases it. If Spring does not
 *       learn how the transaction ended, the key stays as {@code outcome_unknown}. A method with
 *       {@code REQUIRES_NEW}, {@code NOT_SUPPORTED} or another transaction manager does not wait
 *       for its caller's transaction.
 *   <li>A failure that commits and yet releases the key gets a warning: a declared checked
 *       exception at start-up, and a failed future, {@code noRollbackFor} or an undeclared one when
 *       it first happens.
 * </ul>
 *
 * <p>Framework 7's {@code @Retryable} does not retry the answer to a duplicate, nor an exception
 * that keeps the key.
 *
 * <h2>Asynchronous methods</h2>
 *
 * <ul>
 *   <li>A method that returns a publisher is called on each subscription, after the claim. So
 *       {@code retry()} claims again, and a publisher without a subscriber claims nothing. A {@code
 *       Callable} that is run again claims again. The result of a {@code Flux} is its last element,
 *       and {@code SKIP} needs the result type {@code Void}.
 *   <li>Other types that Spring's {@code ReactiveAdapterRegistry} knows count as a {@code Mono} or
 *       a {@code Flux}, if Reactor is present.
 *   <li>A cancelled {@code Mono} in its subscriber's reactive transaction does not go on, and its
 *       key becomes {@code outcome_unknown}. With {@code REQUIRES_NEW} it fails, and the key is
 *       released. {@code take} and {@code next} cancel a {@code Flux}, and so does a client that
 *       hangs up.
 *   <li>Work that ends in a {@code CancellationException}, or that the garbage collector finds
 *       nothing can complete, becomes {@code outcome_unknown}. A collected {@code Callable} that
 *       never ran releases its key. Work that hangs while something refers to it counts as running.
 *   <li>The method's own transaction spans only the start of a future or {@code Callable}, so the
 *       key still waits for the work. A {@code Callable} follows the transaction of the thread that
 *       runs it, and {@code @Async} work is outside its caller's.
 *   <li>A broken commit that a later stage or a publisher makes by itself is not seen, and releases
 *       the key. List its exception in {@code keepOn}, or guard the method that writes.
 *   <li>The refusal of a void {@code @Async} method goes to the {@code
 *       AsyncUncaughtExceptionHandler}.
 * </ul>
 *
 * <h2>Kotlin</h2>
 *
 * <ul>
 *   <li>A {@code suspend} function is guarded like a {@code Mono}, and a {@code Flow} like a {@code
 *       Flux}. A {@code Flow} cannot emit null, and may run 64 elements ahead of its collector.
 *   <li>The caller gets a {@code Deferred} or {@code Job} of the guard's, which completes once the
 *       key has settled. A lazy one is started. A failed one releases the key.
 *   <li>{@code releaseIf} sees the value inside a successful {@code Result}, but {@code keepOn}
 *       does not look into a failed one. A refusal is thrown, not returned. {@code SKIP} needs
 *       {@code Unit}, {@code Deferred<Unit>} or {@code Job}. {@code REPLAY} brings back data
 *       classes, value classes and objects.
 *   <li>A value class's computed properties and functions do not exist at run time, so a key cannot
 *       use them. An argument that is left out counts as its default.
 *   <li>A controller with {@code suspend} or {@code Flow} handlers gets a proxy, so that its
 *       coroutines know the caller. It gets none if it has a final method, or a {@code suspend}
 *       function that returns a {@code Mono} or {@code Flux}. There, and in {@code coRouter}, give
 *       guarded services a key.
 * </ul>
 *
 * <h2>Refused at start-up</h2>
 *
 * <p>The error names the method and the fix. Lazy and prototype beans are checked too.
 *
 * <ul>
 *   <li>SpEL that does not parse, assigns a value, or names something unknown; a key that reads the
 *       clock or a random source.
 *   <li>A private, static, final or {@code @Bean} method; overloads without a name.
 *   <li>A duration that is not positive, or {@code timeUnit} without {@code ttl}.
 *   <li>{@code SKIP} with a result; {@code keepOn} that {@code duplicateOn} covers; {@code
 *       releaseIf = "true"} with {@code REPLAY} or {@code durable}.
 *   <li>A {@code Mono}, {@code Flux} or {@code Flow} parameter where arguments are compared.
 *   <li>A {@code suspend} function that is {@code @Async}, durable or resumable, or that returns a
 *       {@code Mono}, {@code Job} or {@code StateFlow}.
 * </ul>
 *
 * <p>A gRPC method with a {@code StreamObserver} gets a warning, since the guard does not see its
 * {@code onError}. Guard the method that does the work.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Idempotent {

  /** The {@link #ttl()} that stands for "as configured". */
  long CONFIGURED_TTL = Long.MIN_VALUE;

  /**
   * SpEL for what makes two calls the same, such as {@code #order.no} or {@code {#user, #no}}.
   * Empty: the caller and the content of the arguments.
   *
   * <ul>
   *   <li>The parts of a list are escaped, so they cannot run together. Parts that are joined with
   *       {@code +} are not, and adding two numbers is an error.
   *   <li>A null on the way to a part, a null joined with {@code +} and an empty {@code Optional}
   *       are {@code key_missing}. A missing JSON node, or a null that {@code String.format} would
   *       write, is {@code key_missing} if the key has no other value, and else gets a warning.
   *   <li>{@code hashCode()} gets a warning, since different calls can share it. Where {@code
   *       toString()} or {@code hashCode()} is {@code Object}'s, the fingerprint counts instead.
   *   <li>{@code header('Name')} ignores case. The whole key is hashed if the name holds auth,
   *       cookie, token, secret, password, session, signature, api-key or access-key.
   * </ul>
   */
  String key() default "";

  /** How long duplicates are refused, from completion. The default is {@code idempotent.ttl}. */
  long ttl() default CONFIGURED_TTL;

  /** The unit of {@link #ttl()}. */
  TimeUnit timeUnit() default TimeUnit.SECONDS;

  /**
   * The key's namespace; by default the full class name and the method's name. Set it to keep keys
   * across a renaming, or to share them between methods.
   */
  String name() default "";

  /** What a duplicate is told: text, or {@code {code}} from the {@code MessageSource}. */
  String message() default "";

  /** What a duplicate gets. */
  OnDuplicate onDuplicate() default OnDuplicate.DEFAULT;

  /**
   * With {@code REPLAY}, SpEL for what a retry must repeat, such as {@code {#payment.amount,
   * #payment.currency}}. Empty: the whole request.
   *
   * <p>It also holds for a resumable method. Set it if the method changes its own arguments.
   */
  String compare() default "";

  /**
   * With {@code REPLAY}, whether any caller who passes method security gets the result, and not
   * only the first one. For webhooks and background jobs.
   *
   * <p>A default key then leaves the caller out.
   */
  boolean shared() default false;

  /** SpEL. When it is false, the call runs unguarded. */
  String condition() default "";

  /**
   * Exceptions, or causes, after which the work may have been done, such as a payment's time-out.
   * The key stays, and duplicates get {@code outcome_unknown}.
   */
  Class<? extends Throwable>[] keepOn() default {};

  /**
   * Exceptions, or causes, that mean "already done", such as a unique index's violation. The key
   * completes and the call is treated as a duplicate.
   *
   * <p>It is checked before {@code keepOn}. {@code DuplicateKeyException} also covers such a
   * violation under JPA.
   */
  Class<? extends Throwable>[] duplicateOn() default {};

  /**
   * SpEL over {@code #result}. When it is true, the key is freed although the method returned.
   *
   * <p>{@code "true"} holds the key only while the method runs. That is no lock: it gives no
   * fencing token, and a frozen holder can lose the key without knowing.
   */
  String releaseIf() default "";

  /**
   * If the holder dies, lets a retry in after this long, such as {@code "30s"}. Without a lease a
   * dead holder's key stays for the whole ttl. Listeners and durable methods default to 30 s.
   *
   * <p>It takes {@code 30s}, {@code PT5M}, a bare number of seconds or a placeholder, from 1 ms. A
   * claim lives at least a second between renewals, however short the lease or ttl. With a lease, a
   * silent holder stays {@code request_in_progress} and does not become {@code outcome_unknown}.
   */
  String lease() default "";

  /**
   * How long a duplicate waits for the running call's outcome, such as {@code "2s"}.
   *
   * <p>If that call succeeds, {@code onDuplicate} applies. If it fails, one waiter runs and the
   * others go on waiting. If it still runs at the end, the waiter gets {@code request_in_progress}.
   * The override {@code wait-for: 0} switches waiting off.
   */
  String waitFor() default "";

  /**
   * Also records the key in the database, inside the method's transaction, so that its writes
   * happen once even if Redis loses the key. Needs {@link #name()} and a transaction.
   *
   * <ul>
   *   <li>The propagation must be {@code REQUIRED}, {@code REQUIRES_NEW}, {@code NESTED} or {@code
   *       MANDATORY}. The row goes to the database of the manager that {@code @Transactional}
   *       chooses. A call that joins a read-only transaction fails before the method runs. Of
   *       asynchronous methods, only a void {@code @Async} one can be durable.
   *   <li>The row adds one statement to the transaction, or two with {@code REPLAY}. While the
   *       store is down, with {@code on-store-failure: proceed}, every call takes a connection.
   *   <li>A duplicate that only the row catches travels to the guard as an {@code Error}, so that a
   *       cache, audit or retry between the guard and the transaction sees neither a success nor a
   *       failure. An aspect that catches {@code Throwable} must rethrow it.
   *   <li>If a holder freezes past its lease before its transaction, the retry runs and the holder
   *       wakes as the duplicate. If it freezes inside it, the retry waits for {@code
   *       store-timeout}, or on H2 for its {@code LOCK_TIMEOUT}.
   *   <li>After a {@code keepOn} exception, a retry gets {@code outcome_unknown} from the row if
   *       that committed, and else from the store for the ttl.
   *   <li>{@code retention} and {@code result-retention} apply to rows that are written from then
   *       on. The store's copy of a result lives for the ttl, counted from the call or from the
   *       retry that last read the row.
   *   <li>{@code Idempotency.forget} and the endpoint delete the row too, in an application that
   *       has the durable method. Inside a transaction, that deletion is part of it.
   * </ul>
   */
  boolean durable() default false;

  /**
   * Lets the method record {@link IdempotentCall#step steps} in the database, so that a retry
   * carries on where the last attempt stopped. Needs {@link #name()}, and no
   * {@code @Transactional}.
   *
   * <ul>
   *   <li>It is refused beside {@code durable}, {@code keepOn}, {@code condition}, {@code
   *       replayErrors} or {@code required = false}. A call from inside a transaction fails before
   *       the method runs. With the guard switched off, {@code IdempotentCall.current()} throws.
   *   <li>Steps use the default transaction manager. To choose another, or to leave a class's
   *       transaction, annotate the method with {@code @Transactional(transactionManager = "...",
   *       propagation = NEVER)}.
   *   <li>Behind a routing data source, only the default target's operations are finished and
   *       recovered.
   *   <li>With open-in-view, Hibernate's session gives its connection back before each step.
   * </ul>
   */
  boolean resumable() default false;
}

package dev.idempotent.spring.web;

import dev.idempotent.Idempotent;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/**
 * Runs a handler once for each caller's {@code Idempotency-Key} header, and gives a retry the first
 * response again: its status, the handler's headers and the same bytes.
 *
 * <p>Another method, path, query or body under the same key is refused with 422. A failure releases
 * the key, so that a retry runs.
 *
 * <p>On a controller's class it covers the POST and PATCH handlers that do not have it themselves.
 *
 * <p>That includes its interface, or a composed annotation. There, and under a rule, a handler that
 * cannot be guarded gets a warning. On the method itself, start-up refuses a method that is no
 * handler, is {@code @Async}, or has {@code @PostAuthorize} or {@code @PostFilter}, which could not
 * check a replay.
 *
 * <p>The header may be an RFC 8941 string: {@code "a1"} and {@code a1} are one key. Two different
 * keys in one request are {@code key_invalid}. If several handlers have one name, a key that was
 * used at one gets 422 at the others. Only the operation's own {@code on-store-failure} lets it run
 * without the store.
 *
 * <h2>What counts as the same request</h2>
 *
 * <ul>
 *   <li>The order of differently named parameters does not count, nor does a parameter or form
 *       field that is {@code @NotInFingerprint}. If a field of the {@code @RequestBody} is, the
 *       arguments count in place of the body. With {@code compare}, only the method, the path and
 *       that expression count.
 *   <li>With Jackson present, JSON counts by its value: escapes, the charset and trailing zeros
 *       make no difference. A form counts by its fields, and multipart data by each part's name,
 *       file name and content. All else, also JSON with a repeated member, counts by its bytes.
 *   <li>If the handler reads the body itself, up to 1 MB is read ahead and the rest is hashed on
 *       its way. A form that it reads through {@code HttpServletRequest} is rebuilt from its
 *       fields; for the exact bytes, take an {@code InputStream} parameter.
 * </ul>
 *
 * <h2>What is replayed</h2>
 *
 * <ul>
 *   <li>The headers that were set from the handler's start on, without cookies, hop-by-hop headers
 *       and {@code Date}. Filters run again, so CORS, security and tracing headers are fresh.
 *       {@code Accept} is not negotiated again, and flash attributes are not kept.
 *   <li>The response is stored before the client sees its end, and a blocking handler's {@code
 *       flush()} waits for that. So a retry after a whole response is never told to wait, unless
 *       the handler goes on working after its own {@code RequestDispatcher.forward}, or a filter
 *       holds a transaction around the request.
 *   <li>A response over the size limit reaches the first caller as it is written. A {@code
 *       StreamingResponseBody} or an emitter sends each flush at once, and is replayed in one piece
 *       if it ended well and within the limit.
 * </ul>
 *
 * <h2>Rare endings</h2>
 *
 * <ul>
 *   <li>A {@code forward:} to a page that answers 400 or above counts as a failure. After work that
 *       stands, redirect instead.
 *   <li>A handler that throws because its client hung up gives {@code result_unavailable}, unless
 *       its transaction is rolled back. So does a {@code StreamingResponseBody} that breaks off.
 *   <li>A {@code CompletableFuture} or {@code Callable} that outlasts the request holds the key
 *       until it ends. The key is then released if the work failed and {@code replayErrors} is off;
 *       else retries get {@code result_unavailable}.
 *   <li>An emitter that breaks off, or an {@code AsyncContext} that the handler starts, gives
 *       {@code outcome_unknown}.
 *   <li>A refusal by another of this library's guards releases the key, also under {@code
 *       replayErrors}.
 * </ul>
 *
 * <h2>The filter</h2>
 *
 * <p>The bean {@code idempotencyKeyFilter}, the last servlet filter, records responses. Add it to a
 * {@code MockMvc} that you build yourself. It leaves a request without the header alone, and
 * buffers nothing for an unguarded handler. A request with the header reaches every handler in a
 * wrapper, so find your own with {@code WebUtils.getNativeRequest}, not with a cast. A replay
 * leaves the handler's proxy as an exception, which your aspects must let through.
 *
 * <h2>Rules and OpenAPI</h2>
 *
 * <ul>
 *   <li>{@code idempotent.http.rules} guards only matching requests: not a handler's other paths,
 *       direct calls, the error controller or the actuator. Paths include a {@code
 *       configurePathMatch} prefix, but not the servlet path. {@code exclude} leaves paths to later
 *       rules, and {@code methods} may also be PUT, DELETE or GET. Without a name, each handler has
 *       keys of its own.
 *   <li>Other annotations apply inside the rule. What their {@code releaseIf} calls a failure
 *       releases the rule's key too, unless the rule has {@code replay-errors} or the expression is
 *       just {@code "true"}.
 *   <li>Once there is a rule, each controller with a handler for its HTTP methods gets a
 *       class-based proxy, whatever its paths. A controller stays unguarded if it is final, or
 *       Spring calls a private or final method of it.
 *   <li>In the OpenAPI document, what you have described yourself stays. A bean named {@code
 *       idempotentOpenApiCustomizer} replaces the starter's.
 * </ul>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE, ElementType.ANNOTATION_TYPE})
public @interface IdempotencyKey {

  /** Whether a request without the header is refused. If not, it runs unguarded. */
  boolean required() default true;

  /**
   * Whether whatever response a started handler ends in is stored, an error too, as at Stripe.
   *
   * <p>For an error that no {@code @ExceptionHandler} answers, Tomcat replays the error page byte
   * for byte. Jetty makes it anew, with a new timestamp and without the exception's message. On
   * Undertow, a failed future or callable first gives a 500 without a body, and the retry one with
   * a page. On WebFlux, as with {@code replayOn}, such an exception goes to the {@code
   * WebExceptionHandler}s at once, so your filters see its response and not the exception.
   */
  boolean replayErrors() default false;

  /**
   * Error statuses that are final, such as 402. A response with one of them is stored, whether the
   * handler returned it, set it, or threw an exception that was answered with it.
   *
   * <p>{@code releaseIf} and {@code keepOn} still win. The response is stored even if its
   * transaction is rolled back, but has a durable row only if that commits.
   */
  int[] replayOn() default {};

  /** SpEL for what a retry must repeat, as in {@link Idempotent#compare()}. */
  String compare() default "";

  /** The key's namespace, as in {@link Idempotent#name()}. */
  String name() default "";

  /** How long the response is replayed. The default is {@code idempotent.http.ttl}. */
  long ttl() default Idempotent.CONFIGURED_TTL;

  /** The unit of {@link #ttl()}. */
  TimeUnit timeUnit() default TimeUnit.SECONDS;

  /** Exceptions after which the work may have been done, as in {@link Idempotent#keepOn()}. */
  Class<? extends Throwable>[] keepOn() default {};

  /** SpEL over {@code #result}, the handler's value, as in {@link Idempotent#releaseIf()}. */
  String releaseIf() default "";

  /** How long a dead holder keeps a retry out, as in {@link Idempotent#lease()}. */
  String lease() default "";

  /** How long a retry waits for the running request, as in {@link Idempotent#waitFor()}. */
  String waitFor() default "";

  /**
   * Whether the key is also recorded in the database, as in {@link Idempotent#durable()}.
   *
   * <p>The response exists only after the commit, and is added to the row then. If the process dies
   * in between, a retry gets {@code result_unavailable}.
   */
  boolean durable() default false;

  /** Whether a retry carries on from the last step, as in {@link Idempotent#resumable()}. */
  boolean resumable() default false;
}

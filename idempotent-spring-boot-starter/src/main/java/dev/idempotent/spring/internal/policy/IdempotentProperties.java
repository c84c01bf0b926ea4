package dev.idempotent.spring.internal.policy;

import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/**
 * The {@code idempotent.*} properties.
 *
 * @param enabled Whether calls are guarded. If not, everything is let through.
 * @param keyPrefix Text in front of every key. Give each application that shares a store its own.
 * @param ttl How long duplicates are refused, from completion. A bare number is seconds.
 * @param store Where keys are kept.
 * @param storeTimeout How long to wait for the store. A bare number is seconds.
 * @param onStoreFailure What a call does when the store does not answer.
 * @param maxWaiters How many duplicates may wait for running calls at once. By default half of a
 *     servlet container's threads, and else 10000.
 * @param caller SpEL that names the caller, such as header('X-User-Id'). A CallerResolver bean
 *     wins.
 * @param listener Defaults for message listeners.
 * @param http Settings of the Idempotency-Key header.
 * @param token Settings of one-time submit tokens.
 * @param jdbc Settings of the database table.
 * @param encryption Keys with which stored results are encrypted.
 * @param recovery Settings for resumable operations that were left unfinished.
 * @param operations Settings by relaxed operation name, which override the code's and a rule's.
 */
@ConfigurationProperties("idempotent")
public record IdempotentProperties(
    @DefaultValue("true") boolean enabled,
    @DefaultValue("idem:") String keyPrefix,
    @DefaultValue("300s") @DurationUnit(ChronoUnit.SECONDS) Duration ttl,
    @DefaultValue("redis") Store store,
    @DefaultValue("2s") @DurationUnit(ChronoUnit.SECONDS) Duration storeTimeout,
    @DefaultValue("reject") OnStoreFailure onStoreFailure,
    @Nullable Integer maxWaiters,
    @Nullable String caller,
    @DefaultValue Listener listener,
    @DefaultValue Http http,
    @DefaultValue Token token,
    @DefaultValue Jdbc jdbc,
    @DefaultValue EncryptionKeys encryption,
    @DefaultValue Recovery recovery,
    @DefaultValue Map<String, Overrides> operations) {

  public IdempotentProperties {
    Operation.checked("idempotent.ttl", ttl);
    Operation.checked("idempotent.store-timeout", storeTimeout);
    if (maxWaiters != null && maxWaiters < 0) {
      throw new IllegalArgumentException(
          "idempotent.max-waiters must be 0 or more, but is " + maxWaiters);
    }
    if (keyPrefix.contains("{") || keyPrefix.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(
          "idempotent.key-prefix must hold no control character and no '{', which is an unresolved placeholder or would put all keys on one cluster node: "
              + keyPrefix);
    }
  }

  /** Starts an operation with the application's defaults. */
  public Operation.Builder defaultsFor(String name) {
    return Operation.builder(name, ttl)
        .proceedOnStoreFailure(onStoreFailure == OnStoreFailure.PROCEED);
  }

  /** Where keys are kept. */
  public enum Store {
    /** Redis, through the application's connection factory. */
    REDIS,
    /** A table in the application's database. */
    JDBC,
    /** This JVM's heap, for one instance only. */
    MEMORY
  }

  /** What a call does when the store does not answer. */
  public enum OnStoreFailure {
    /** Fail with store_unavailable. */
    REJECT,
    /** Run unguarded. */
    PROCEED
  }

  /** When the table is created at start-up. */
  public enum InitializeSchema {
    /** In an embedded database only. */
    EMBEDDED,
    /** In any database. */
    ALWAYS,
    /** In none. */
    NEVER
  }

  /**
   * Defaults for message listeners.
   *
   * @param ttl How long a handled message is remembered. A bare number is seconds.
   * @param lease How long after a consumer's death its message may be handled again.
   */
  public record Listener(
      @DefaultValue("24h") @DurationUnit(ChronoUnit.SECONDS) Duration ttl,
      @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS) Duration lease) {
    public Listener {
      Operation.checked("idempotent.listener.ttl", ttl);
      Operation.checked("idempotent.listener.lease", lease);
    }
  }

  /**
   * Settings of the Idempotency-Key header.
   *
   * @param header Name of the request header that carries the key.
   * @param ttl How long a response is replayed. A bare number is seconds.
   * @param maxStoredResponse Largest response or method result that is kept for replay.
   * @param rules Requests to guard without an annotation. The first rule that matches applies.
   */
  public record Http(
      @DefaultValue("Idempotency-Key") String header,
      @DefaultValue("24h") @DurationUnit(ChronoUnit.SECONDS) Duration ttl,
      @DefaultValue("1MB") DataSize maxStoredResponse,
      @DefaultValue List<Rule> rules) {
    public Http {
      Operation.checked("idempotent.http.ttl", ttl);
      if (!header.matches("[\\w-]+")) {
        throw new IllegalArgumentException(
            "idempotent.http.header is not a header's name: " + header);
      }
      if (maxStoredResponse.isNegative()
          || maxStoredResponse.compareTo(DataSize.ofMegabytes(256)) > 0) {
        throw new IllegalArgumentException(
            "idempotent.http.max-stored-response must be from 0 to 256MB, but is "
                + maxStoredResponse);
      }
    }
  }

  /** A request method that a rule can guard. */
  public enum HttpMethod {
    GET,
    POST,
    PUT,
    PATCH,
    DELETE
  }

  /**
   * Guards the requests that it matches, as the IdempotencyKey annotation does.
   *
   * @param paths Path patterns, such as /v1/**, without the context path.
   * @param exclude Path patterns that this rule leaves to later ones.
   * @param methods Request methods to guard.
   * @param required Whether a request without the header is refused. If not, it runs unguarded.
   * @param replayErrors Whether every error response is stored too.
   * @param replayOn Error statuses that are final and are stored, such as 402.
   * @param compare SpEL for what a retry must repeat. By default the whole request.
   * @param name Namespace of the keys, and the operation's name. By default each handler's own.
   * @param ttl How long a response is replayed. By default idempotent.http.ttl.
   * @param keepOn Exceptions after which the work may have been done.
   * @param releaseIf SpEL over #result. When it is true, the key is freed.
   * @param lease How long after the holder's death a retry may run.
   * @param waitFor How long a retry waits for the running request.
   * @param durable Whether the key is also recorded in the handler's transaction. Needs a name.
   * @param resumable Whether a retry carries on from the last recorded step. Needs a name.
   */
  public record Rule(
      @DefaultValue List<String> paths,
      @DefaultValue List<String> exclude,
      @DefaultValue({"POST", "PATCH"}) List<HttpMethod> methods,
      @DefaultValue("true") boolean required,
      @DefaultValue("false") boolean replayErrors,
      @DefaultValue List<Integer> replayOn,
      @DefaultValue("") String compare,
      @DefaultValue("") String name,
      @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration ttl,
      @DefaultValue List<Class<? extends Throwable>> keepOn,
      @DefaultValue("") String releaseIf,
      @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration lease,
      @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration waitFor,
      @DefaultValue("false") boolean durable,
      @DefaultValue("false") boolean resumable) {
    public Rule {
      // The binder does not check a class against its bound.
      for (Class<?> type : keepOn) {
        Checks.refuseIf(
            !Throwable.class.isAssignableFrom(type), "keep-on takes exceptions, not " + type);
      }
    }
  }

  /**
   * Settings of one-time submit tokens.
   *
   * @param ttl How long a token can be used. A bare number is seconds.
   * @param endpointEnabled Whether POST /idempotent/tokens issues tokens.
   * @param autoField Whether Thymeleaf forms that post to a SubmitToken handler get the hidden
   *     field.
   */
  public record Token(
      @DefaultValue("5m") @DurationUnit(ChronoUnit.SECONDS) Duration ttl,
      @DefaultValue("false") boolean endpointEnabled,
      @DefaultValue("false") boolean autoField) {
    /** How far the store's own clock may step back without harm to fresh tokens. */
    private static final Duration SLACK = Duration.ofSeconds(5);

    public Token {
      Operation.checked("idempotent.token.ttl", ttl);
    }

    /** Returns how long a spent token's key must stay to outlive the token. */
    public Duration spentFor() {
      return ttl.plus(SLACK);
    }
  }

  /**
   * Settings of the database table.
   *
   * @param retention How long a durable call's row is kept, or its ttl if that is longer. A bare
   *     number is seconds.
   * @param resultRetention How long the table keeps a durable call's result. By default as long as
   *     its row. A bare number is seconds.
   * @param initializeSchema When the table is created at start-up.
   */
  public record Jdbc(
      @DefaultValue("30d") @DurationUnit(ChronoUnit.SECONDS) Duration retention,
      @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration resultRetention,
      @DefaultValue("embedded") InitializeSchema initializeSchema) {
    public Jdbc {
      Operation.checked("idempotent.jdbc.retention", retention);
      if (resultRetention != null) {
        Operation.checked("idempotent.jdbc.result-retention", resultRetention);
      }
    }

    /** Returns how long an operation's row is kept. */
    public Duration lifeOf(Operation operation) {
      return Collections.max(List.of(retention, operation.ttl()));
    }
  }

  /**
   * Keys with which stored results are encrypted.
   *
   * @param current Id of the key that encrypts new results. Without it they are stored in clear.
   * @param keys AES keys of 16, 24 or 32 bytes in Base64, by id. Each reads what it has encrypted.
   */
  public record EncryptionKeys(@Nullable String current, @DefaultValue Map<String, String> keys) {
    /** Even an id may be a key that was put in the wrong place. */
    @Override
    public String toString() {
      return "EncryptionKeys[" + keys.size() + " keys]";
    }
  }

  /**
   * Settings for resumable operations that were left unfinished.
   *
   * @param after How long after its first step an unfinished operation is recovered. A bare number
   *     is seconds.
   */
  public record Recovery(@DefaultValue("5m") @DurationUnit(ChronoUnit.SECONDS) Duration after) {
    public Recovery {
      Operation.checked("idempotent.recovery.after", after);
    }
  }

  /**
   * One operation's settings; each one that is given overrides the annotation.
   *
   * @param ttl How long duplicates are refused.
   * @param lease How long after the holder's death a retry may run.
   * @param onStoreFailure What a call does when the store does not answer.
   * @param enabled Whether the operation is guarded. If not, each of its calls runs.
   * @param waitFor How long a duplicate waits for the running call; 0 for not at all.
   * @param onDuplicate What a duplicate gets.
   * @param message What a duplicate is told: text, or {code} from the MessageSource.
   * @param shared Whether any caller gets a replayed result, and not only the first one.
   * @param durable Whether the key is also recorded in the method's transaction.
   * @param required Whether a request without the Idempotency-Key header is refused.
   * @param replayErrors Whether every error response is stored too.
   * @param replayOn Error statuses that are final and are stored, such as 402.
   * @param window How long a debounced call waits for a later one.
   */
  public record Overrides(
      @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration ttl,
      @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration lease,
      @Nullable OnStoreFailure onStoreFailure,
      @Nullable Boolean enabled,
      @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration waitFor,
      @Nullable OnDuplicate onDuplicate,
      @Nullable String message,
      @Nullable Boolean shared,
      @Nullable Boolean durable,
      @Nullable Boolean required,
      @Nullable Boolean replayErrors,
      @Nullable List<Integer> replayOn,
      @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration window) {
    public Overrides {
      if (ttl != null) {
        Operation.checked("ttl", ttl);
      }
      if (lease != null) {
        Operation.checked("lease", lease);
      }
    }
  }
}

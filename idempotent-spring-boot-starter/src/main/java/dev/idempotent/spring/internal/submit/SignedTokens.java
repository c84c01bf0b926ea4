package dev.idempotent.spring.internal.submit;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Hash;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.internal.key.Callers;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Origin;
import dev.idempotent.store.IdempotencyStore;
import java.security.SecureRandom;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Issues and checks tokens, on the request's thread. They are signed, not stored, so only a spent
 * one takes up room.
 */
final class SignedTokens {
  private final SecureRandom random = new SecureRandom();
  private final IdempotentProperties properties;
  private final IdempotencyStore store;
  private final Calls calls;
  private final Callers callers;

  private final String secretKey;
  private volatile @Nullable TokenSecret lastSeen;

  SignedTokens(IdempotentProperties properties, Guard guard, Calls calls, Callers callers) {
    this.properties = properties;
    this.store = guard.store();
    this.calls = calls;
    this.callers = callers;

    this.secretKey = TokenSecret.key(properties.keyPrefix());
  }

  /** Returns a new token, or throws {@code store_unavailable}. */
  String issue() {
    return issue(this::secretToSignWith);
  }

  String issue(Supplier<TokenSecret> secretSource) {
    Origin origin = calls.origin();
    String caller = callers.of(origin);
    if (caller == null && origin.requestLine() == null && properties.enabled()) {
      throw new IllegalStateException(
          "A submit token belongs to its caller; issue it on the thread of a Spring MVC request");
    }
    byte[] idBytes = new byte[16];
    random.nextBytes(idBytes);
    String id = Hash.text(idBytes);
    String key = calls.storeKey(origin, Policy.TOKEN_OPERATION, id);
    TokenSecret secret = secretSource.get();
    long expiry = secret.millis() + properties.token().ttl().toMillis();
    return new SignedToken(
            id,
            expiry,
            SignedToken.signature(secret.secret(), expiry, key, Objects.toString(caller, "")))
        .text();
  }

  /**
   * Returns a secret even while the store is down: the last one seen, or else one that is made up.
   * That is safe, since a token is accepted only once the store has confirmed its secret and time.
   */
  TokenSecret secretOrGuess() {
    try {
      return secretToSignWith();
    } catch (IdempotencyException storeDown) {
      TokenSecret last = lastSeen;
      return last != null ? last.aged() : new TokenSecret(random.nextLong(), 0);
    }
  }

  private TokenSecret secretToSignWith() {
    TokenSecret secret =
        currentSecret()
            .orElseGet(() -> calls.await(TokenSecret.start(store, secretKey, random.nextLong())));
    lastSeen = secret;
    return secret;
  }

  /** Returns the token if it was issued to this caller, or throws. It writes nothing. */
  Presented authenticate(@Nullable String text) {
    Origin origin = calls.origin();
    Wording wording = calls.wording(origin);
    if (text == null || text.isBlank()) {
      throw wording.error(ErrorCode.TOKEN_MISSING, null);
    }
    SignedToken token = SignedToken.parse(text.strip());
    if (token == null) {
      throw wording.error(ErrorCode.TOKEN_INVALID, null);
    }
    TokenSecret secret = lastSeen;
    if (secret == null || !isSigned(token, secret, origin)) {
      secret =
          currentSecret()
              .filter(current -> isSigned(token, current, origin))
              .orElseThrow(() -> wording.error(ErrorCode.TOKEN_INVALID, null));
    }
    return new Presented(token, secret, wording);
  }

  /**
   * Throws unless the token is still in force. Asked once its key is claimed, this proves that the
   * key was free because nobody had spent it, and not because it had expired or been lost.
   */
  void confirm(Presented presented) {
    TokenSecret now = currentSecret().orElse(null);
    long left =
        now != null && now.secret() == presented.signedWith().secret()
            ? presented.token().expiry() - now.millis()
            : 0;
    // A token from before the ttl was shortened would outlive its key.
    if (left <= 0 || left > properties.token().spentFor().toMillis()) {
      throw presented.wording().error(ErrorCode.TOKEN_INVALID, null);
    }
  }

  private Optional<TokenSecret> currentSecret() {
    Optional<TokenSecret> secret = calls.await(TokenSecret.find(store, secretKey));
    lastSeen = secret.orElse(null);
    return secret;
  }

  /** The page that carries a token often starts the session, so its caller had none yet. */
  private boolean isSigned(SignedToken token, TokenSecret secret, Origin origin) {
    String key = calls.storeKey(origin, Policy.TOKEN_OPERATION, token.id());
    return Stream.of(origin, origin.beforeSession())
        .flatMap(callers::everyNameOf)
        .anyMatch(caller -> token.isSigned(secret.secret(), key, caller));
  }

  /** A token whose signature is good. */
  record Presented(SignedToken token, TokenSecret signedWith, Wording wording) {}
}

package dev.idempotent.internal.guard;

import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call, as the guard needs to know it.
 *
 * @param operation its settings
 * @param key its whole key in the store, from {@link Keys}
 * @param formerKeys the other names under which it may be known
 * @param failed tells a result that releases the key
 * @param replay how its result is stored and given to a duplicate, or null if it is not
 * @param transaction the transaction whose fate its work shares
 * @param wording the text of its errors
 */
public record Call(
    Operation operation,
    String key,
    List<FormerKey> formerKeys,
    Predicate<@Nullable Object> failed,
    @Nullable Replay replay,
    CallerTransaction transaction,
    Wording wording) {

  /** Creates a call that any return completes, with no replay and no transaction. */
  public Call(Operation operation, String key, Wording wording) {
    this(operation, key, List.of(), result -> false, null, CallerTransaction.NONE, wording);
  }

  /** Returns this call, following another transaction. */
  public Call in(CallerTransaction other) {
    return new Call(operation, key, formerKeys, failed, replay, other, wording);
  }

  /** Returns this call, with the keys of another as former keys that different calls share. */
  public Call formerly(Call old) {
    Replay asked = old.replay;
    FormerKey own =
        new FormerKey(
            old.key,
            asked == null ? "" : asked.caller(),
            asked == null ? "" : asked.request(),
            FormerKey.Kind.SHARED);
    List<FormerKey> all =
        Stream.of(
                formerKeys.stream(),
                Stream.of(own),
                old.otherKeys().stream().map(FormerKey::shared))
            .flatMap(keys -> keys)
            .toList();
    return new Call(operation, key, all, failed, replay, transaction, wording);
  }

  /** Returns the former keys that differ from its own in more than the receipt. */
  public List<FormerKey> otherKeys() {
    return formerKeys.stream().filter(former -> !former.key().equals(key)).toList();
  }

  Call under(FormerKey former) {
    return new Call(operation, former.key(), List.of(), failed, replay, transaction, wording);
  }

  /** Returns whether this result stands for a failure. In doubt it does not. */
  public boolean isFailure(@Nullable Object result) {
    try {
      return failed.test(result);
    } catch (Throwable broken) {
      logError("Could not classify the result of " + key + "; it counts as a success", broken);
      return false;
    }
  }

  /**
   * Returns what is stored with the key: nothing, unless the call can be replayed. Without a
   * result, the receipt only says who asked for what.
   */
  public byte[] receiptFor(@Nullable Supplier<@Nullable Object> result) {
    if (replay == null) {
      return Receipt.NONE;
    }
    byte[] body = null;
    try {
      body = result == null ? null : replay.codec().encode(result.get());
    } catch (Throwable broken) {
      logError("Could not encode the result of " + key + "; it cannot be replayed", broken);
    }
    return new Receipt(Hash.of(replay.caller()), Hash.of(replay.request()), body).toBytes();
  }

  /** Returns whether this call repeats the one that left the receipt. */
  public boolean repeats(byte[] stored) {
    Receipt receipt = Receipt.parse(stored);
    return receipt != null && isFromCallerOf(receipt) && isRequestOf(receipt);
  }

  boolean isFromCallerOf(Receipt receipt) {
    return replay == null
        || replay.shared()
        || isOneOf(receipt.caller(), replay.caller(), FormerKey::caller);
  }

  boolean isRequestOf(Receipt receipt) {
    return replay == null
        || replay.request().equals(Replay.ANY_REQUEST)
        || isOneOf(receipt.request(), replay.request(), FormerKey::request);
  }

  private boolean isOneOf(String hash, String own, Function<FormerKey, String> part) {
    return hash.equals(Hash.of(own))
        || formerKeys.stream().map(part).map(Hash::of).anyMatch(hash::equals);
  }

  private static void logError(String message, Throwable cause) {
    System.getLogger(Call.class.getName()).log(System.Logger.Level.ERROR, message, cause);
  }
}

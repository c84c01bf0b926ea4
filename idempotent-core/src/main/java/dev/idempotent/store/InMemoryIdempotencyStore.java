package dev.idempotent.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A store for one JVM. It never drops a live key: when full it refuses new claims, and completes
 * keys without their result. Expired keys go whenever the store is used.
 */
public final class InMemoryIdempotencyStore implements IdempotencyStore {

  private static final long DEFAULT_CAPACITY = 64L << 20;
  private static final int BYTES_PER_ROW = 256;
  private static final int PAGE = 1_000;
  private static final byte[] NO_RESULT = {};

  private final InstantSource clock;
  private final long capacity;
  // Trees, unlike hash tables, give their memory back as they empty.
  private final NavigableMap<String, Row> rows = new TreeMap<>();
  private final NavigableSet<Row> byExpiry =
      new TreeSet<>(Comparator.comparingLong(Row::expires).thenComparing(Row::key));
  private long used;

  /** Creates a store of 64 MB, enough for about 150,000 keys, on the system clock. */
  public InMemoryIdempotencyStore() {
    this(InstantSource.system(), DEFAULT_CAPACITY);
  }

  /** Creates a store that takes at most about {@code capacity} bytes of heap. */
  public InMemoryIdempotencyStore(InstantSource clock, long capacity) {
    if (capacity <= 0) {
      throw new IllegalArgumentException("capacity must be positive, but is " + capacity);
    }
    this.clock = clock;
    this.capacity = capacity;
  }

  @Override
  public synchronized CompletableFuture<Optional<Entry>> claim(
      String key, long owner, Duration hold) {
    long now = dropExpired();
    Row holder = rows.get(key);
    if (holder != null) {
      return completedFuture(
          holder.isRunningFor(owner) ? Optional.empty() : Optional.of(holder.at(now)));
    }
    Row row = new Row(key, owner, State.RUNNING, now, now + hold.toMillis(), NO_RESULT);
    if (used + row.bytes() > capacity) {
      return CompletableFuture.failedFuture(
          new IllegalStateException(
              "The in-memory store is full of live keys. Shorten the ttl, or use Redis."));
    }
    add(row);
    return completedFuture(Optional.empty());
  }

  @Override
  public synchronized CompletableFuture<Boolean> update(Change change) {
    long now = dropExpired();
    Row row = rows.get(change.key());
    if (row == null || !row.isRunningFor(change.owner())) {
      return completedFuture(
          row != null && row.owner == change.owner() && row.state == change.state());
    }
    State state = change.state();
    byte[] result = used + change.result().length <= capacity ? change.result() : NO_RESULT;
    drop(row);
    if (state != null) {
      add(new Row(row.key, row.owner, state, now, now + change.ttl().toMillis(), result));
    }
    return completedFuture(true);
  }

  @Override
  public synchronized CompletableFuture<Optional<Entry>> find(String key) {
    long now = dropExpired();
    return completedFuture(Optional.ofNullable(rows.get(key)).map(row -> row.at(now)));
  }

  @Override
  public synchronized CompletableFuture<Boolean> remove(String key) {
    dropExpired();
    Row row = rows.get(key);
    if (row != null) {
      drop(row);
    }
    return completedFuture(row != null);
  }

  @Override
  public synchronized CompletableFuture<KeyPage> findNotDone(
      String prefix, @Nullable String cursor) {
    long now = dropExpired();
    Map<String, Entry> found = new LinkedHashMap<>();
    int seen = 0;
    for (Row row : rows.tailMap(cursor == null ? prefix : cursor, true).values()) {
      if (!row.key.startsWith(prefix)) {
        break;
      } else if (seen++ == PAGE) {
        return completedFuture(new KeyPage(found, row.key));
      } else if (row.state != State.DONE) {
        found.put(row.key, row.at(now));
      }
    }
    return completedFuture(new KeyPage(found, null));
  }

  @Override
  public synchronized CompletableFuture<Boolean> overwrite(State from, Change completion) {
    long now = dropExpired();
    Row row = rows.get(completion.key());
    if (row == null || row.owner != completion.owner()) {
      return completedFuture(false);
    }
    if (row.state == from) {
      drop(row);
      long expires = Math.max(row.expires, now + completion.ttl().toMillis());
      add(new Row(row.key, row.owner, State.DONE, now, expires, completion.result()));
    }
    return completedFuture(row.state == from || row.state == State.DONE);
  }

  /** Drops every key, live or not. For tests. */
  public synchronized void clear() {
    rows.clear();
    byExpiry.clear();
    used = 0;
  }

  /** Returns the time that it judged by. */
  private long dropExpired() {
    long now = clock.millis();
    while (!byExpiry.isEmpty() && byExpiry.first().expires <= now) {
      drop(byExpiry.first());
    }
    return now;
  }

  private void add(Row row) {
    rows.put(row.key, row);
    byExpiry.add(row);
    used += row.bytes();
  }

  private void drop(Row row) {
    rows.remove(row.key);
    byExpiry.remove(row);
    used -= row.bytes();
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Row(
      String key, long owner, State state, long written, long expires, byte[] result) {

    boolean isRunningFor(long candidate) {
      return state == State.RUNNING && owner == candidate;
    }

    long bytes() {
      return BYTES_PER_ROW + 2L * key.length() + result.length;
    }

    Entry at(long now) {
      return new Entry(
          state, owner, Duration.ofMillis(state == State.RUNNING ? now - written : 0), result);
    }
  }
}

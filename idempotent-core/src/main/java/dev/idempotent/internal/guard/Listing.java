package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.KeyPage;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A page of keys that need a person.
 *
 * @param items may be empty although more follow
 * @param next the cursor of the next page, or null after the last. It is not empty.
 */
public record Listing(List<Item> items, @Nullable String next) {
  public static final Listing NONE = new Listing(List.of(), null);

  private static final Pattern CURSOR = Pattern.compile("(?s)(\\d{1,4})\\.(.+)?");

  /** Why a key needs a person. */
  public enum Kind {
    OUTCOME_UNKNOWN,
    UNFINISHED
  }

  /**
   * One key, with what its source knows of it.
   *
   * @param age how long it has been in this state
   */
  public record Item(
      String key,
      @Nullable String operation,
      @Nullable Duration age,
      @Nullable Integer failedRecoveries) {}

  /** Something that is listed page by page. */
  @FunctionalInterface
  public interface Source {
    CompletableFuture<Listing> page(@Nullable String cursor);
  }

  /** Returns the page's keys that were abandoned, or whose holder has gone silent. */
  public static Listing unknownIn(KeyPage page) {
    List<Item> items = new ArrayList<>();
    page.entries()
        .forEach(
            (key, entry) -> {
              if (entry.state() == State.UNKNOWN) {
                items.add(new Item(key, null, null, null));
              } else if (entry.silence().compareTo(Operation.SILENCE) >= 0) {
                items.add(new Item(key, null, entry.silence(), null));
              }
            });
    return new Listing(items, page.next());
  }

  /** Pages through one source after the other. Every instance must give them in the same order. */
  public static CompletableFuture<Listing> across(List<Source> sources, @Nullable String cursor) {
    if (sources.isEmpty()) {
      return completedFuture(NONE);
    }
    Matcher parts = CURSOR.matcher(cursor == null ? "0." : cursor);
    int index = parts.matches() ? Integer.parseInt(parts.group(1)) : sources.size();
    if (index >= sources.size()) {
      return CompletableFuture.failedFuture(badCursor());
    }
    String following = index + 1 < sources.size() ? (index + 1) + "." : null;
    return sources
        .get(index)
        .page(parts.group(2))
        .thenApply(
            page ->
                new Listing(page.items, page.next == null ? following : index + "." + page.next));
  }

  public static IllegalArgumentException badCursor() {
    return new IllegalArgumentException(
        "cursor is not the next of an earlier page; leave it out to start again");
  }
}

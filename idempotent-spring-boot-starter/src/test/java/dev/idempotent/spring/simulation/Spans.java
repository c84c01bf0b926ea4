package dev.idempotent.spring.simulation;

import java.util.ArrayList;
import java.util.List;

/** The times at which something was amiss. They are added in the order of their starts. */
final class Spans {
  private final List<Span> spans = new ArrayList<>();

  void add(long from, long to) {
    spans.add(new Span(from, to));
  }

  boolean touch(long from, long to) {
    for (Span span : spans) {
      if (span.from <= to && span.to >= from) {
        return true;
      }
    }
    return false;
  }

  /** Returns the longest time between these two in which nothing was amiss. */
  long longestGap(long from, long to) {
    long longest = 0;
    long clearSince = from;
    for (Span span : spans) {
      longest = Math.max(longest, Math.min(span.from, to) - clearSince);
      clearSince = Math.max(clearSince, span.to);
    }
    return Math.max(longest, to - clearSince);
  }

  private record Span(long from, long to) {}
}

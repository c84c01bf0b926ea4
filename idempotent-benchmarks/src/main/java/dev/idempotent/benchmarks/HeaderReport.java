package dev.idempotent.benchmarks;

import org.openjdk.jmh.annotations.Mode;

/** The figures of {@link HeaderCalls}. */
final class HeaderReport {

  private static final String[] HANDLERS = {"oneCommand", "twoCommands", "header"};

  private HeaderReport() {}

  static void speed() throws Exception {
    Report.head(
        "Handler",
        "Connections",
        "Bytes of JSON",
        "Requests/s",
        "Share of one command",
        "Bytes allocated");
    compare(64, 1);
    compare(64, 12);
    compare(640, 1);
    compare(16, 16_250);
  }

  static void compare(int connections, int lines) throws Exception {
    int bytes = HeaderCalls.prepare(connections, lines);
    Rounds rounds = Rounds.of(Mode.Throughput, connections, HANDLERS);
    for (String handler : HANDLERS) {
      Report.row(
          handler,
          connections,
          bytes,
          Math.round(rounds.score(handler)),
          rounds.share(handler, HANDLERS[0]),
          Math.round(rounds.bytesPerCall(handler)));
    }
  }
}

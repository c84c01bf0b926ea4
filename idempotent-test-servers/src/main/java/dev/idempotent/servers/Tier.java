package dev.idempotent.servers;

/** The quick tier, which the setting {@code test.servers=none} chooses, starts no other program. */
public final class Tier {
  private Tier() {}

  public static boolean isQuick() {
    return Settings.get("test.servers").filter("none"::equals).isPresent();
  }

  /** Call this before starting a server, so that a test that lacks its tag fails on any machine. */
  public static void refuseIfQuick(String server) {
    if (isQuick()) {
      throw new IllegalStateException(
          "This test needs %s, but the quick tier starts no server or other program. Put @Tag(\"server\") on the test or its class."
              .formatted(server));
    }
  }
}

package dev.idempotent.compatibility;

/** The Boot releases that we try, each with the releases of other libraries that go with it. */
enum Boot {
  V3_5("3.5.16", "2.9.1", "3.50.0"),
  V4_0("4.0.10", "3.0.3", "4.3.1"),
  V4_1("4.1.3", "3.2.0", "4.8.0"),
  /** What the jars are compiled against. */
  NEWEST(System.getProperty("spring-boot.version"), "3.2.0", "4.8.0");

  final String version;
  final String springdoc;
  final String redisson;

  Boot(String version, String springdoc, String redisson) {
    this.version = version;
    this.springdoc = springdoc;
    this.redisson = redisson;
  }

  @Override
  public String toString() {
    return "Boot " + version;
  }
}

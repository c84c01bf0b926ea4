package dev.idempotent.compatibility;

/** The Boot releases that we try, each with the releases of other libraries that go with it. */
enum Boot {
  V3_5("3.5.16", "2.9.1", "3.50.0", "0.12.0"),
  V4_0("4.0.10", "3.0.3", "4.3.1", "1.0.2"),
  V4_1("4.1.3", "3.2.0", "4.8.0", "1.1.2"),
  /** What the jars are compiled against. */
  NEWEST(System.getProperty("spring-boot.version"), "3.2.0", "4.8.0", "1.1.2");

  final String version;
  final String springdoc;
  final String redisson;
  final String springGrpc;

  Boot(String version, String springdoc, String redisson, String springGrpc) {
    this.version = version;
    this.springdoc = springdoc;
    this.redisson = redisson;
    this.springGrpc = springGrpc;
  }

  @Override
  public String toString() {
    return "Boot " + version;
  }
}

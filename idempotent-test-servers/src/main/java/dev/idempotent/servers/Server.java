package dev.idempotent.servers;

/** What a test can do to a server, be it a process or a container. */
interface Server {
  void kill();

  void freeze();

  void thaw();
}

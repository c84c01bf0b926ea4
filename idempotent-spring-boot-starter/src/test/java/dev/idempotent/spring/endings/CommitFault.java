package dev.idempotent.spring.endings;

/** What goes wrong with a connection's next commit. */
enum CommitFault {
  /** The database rolls back and says why. The connection stays usable. */
  REFUSED,
  /** The database commits, and the connection breaks before its reply. */
  REPLY_LOST;

  /** A connection of {@link FaultyDataSource} or {@link FaultyConnectionFactory}. */
  interface Target {
    void failNextCommit(CommitFault fault);
  }
}

package dev.idempotent.spring.simulation;

/** Bugs that can be planted in the store or the database, to show that the checker finds them. */
enum Bug {
  NONE,
  NO_OWNER_CHECK,
  RENEWALS_BEHIND_CLAIMS,
  RENEWALS_IGNORED,
  TAKE_BACKS_IGNORED,
  FAILED_COMPLETIONS_CONFIRMED,
  ORDINAL_NOT_UNIQUE,
  ROW_NOT_LOCKED,
  REFUSED_COMMIT_CONFIRMED
}

-- Times are milliseconds since 1970 UTC, by the database's clock.
CREATE TABLE IF NOT EXISTS idempotent_key (
  id             VARCHAR(45) COLLATE "C" PRIMARY KEY,
  format_version SMALLINT NOT NULL,
  key_text       TEXT     NOT NULL,
  state          CHAR(1)  NOT NULL,
  owner_token    BIGINT   NOT NULL,
  written_at     BIGINT   NOT NULL,
  expires_at     BIGINT   NOT NULL,
  receipt        BYTEA    NOT NULL
);

CREATE INDEX IF NOT EXISTS idempotent_key_expiry ON idempotent_key (expires_at);

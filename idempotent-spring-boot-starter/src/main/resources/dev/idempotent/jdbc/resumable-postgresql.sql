-- For resumable operations. Times are milliseconds since 1970 UTC, by the database's clock.
CREATE TABLE IF NOT EXISTS idempotent_operation (
  id             VARCHAR(45) COLLATE "C" PRIMARY KEY,
  format_version SMALLINT NOT NULL,
  key_text       TEXT NOT NULL,
  name           TEXT NOT NULL,
  state          CHAR(1) NOT NULL,
  request        BYTEA NOT NULL,
  receipt        BYTEA NOT NULL,
  failures       INT NOT NULL,
  started_at     BIGINT NOT NULL,
  due_at         BIGINT NOT NULL,
  expires_at     BIGINT NOT NULL
);

CREATE INDEX IF NOT EXISTS idempotent_operation_due ON idempotent_operation (state, due_at);

CREATE TABLE IF NOT EXISTS idempotent_step (
  operation_id VARCHAR(45) COLLATE "C" NOT NULL,
  ordinal      INT NOT NULL,
  name         TEXT NOT NULL,
  type_shape   VARCHAR(43) NOT NULL,
  result       BYTEA NOT NULL,
  PRIMARY KEY (operation_id, ordinal),
  FOREIGN KEY (operation_id) REFERENCES idempotent_operation (id) ON DELETE CASCADE
);

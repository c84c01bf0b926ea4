-- For resumable operations, on MySQL and MariaDB. Times are milliseconds since 1970 UTC, by the database's clock.
CREATE TABLE IF NOT EXISTS idempotent_operation (
  id             VARCHAR(45) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY,
  format_version SMALLINT NOT NULL,
  key_text       TEXT NOT NULL,
  name           TEXT NOT NULL,
  state          CHAR(1) NOT NULL,
  request        LONGBLOB NOT NULL,
  receipt        LONGBLOB NOT NULL,
  failures       INT NOT NULL,
  started_at     BIGINT NOT NULL,
  due_at         BIGINT NOT NULL,
  expires_at     BIGINT NOT NULL,
  INDEX idempotent_operation_due (state, due_at)
) ENGINE = InnoDB DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS idempotent_step (
  operation_id VARCHAR(45) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  ordinal      INT NOT NULL,
  name         TEXT NOT NULL,
  type_shape   VARCHAR(43) NOT NULL,
  result       LONGBLOB NOT NULL,
  PRIMARY KEY (operation_id, ordinal),
  FOREIGN KEY (operation_id) REFERENCES idempotent_operation (id) ON DELETE CASCADE
) ENGINE = InnoDB DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

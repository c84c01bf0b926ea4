-- For MySQL and MariaDB. Times are milliseconds since 1970 UTC, by the database's clock.
CREATE TABLE IF NOT EXISTS idempotent_key (
  id             VARCHAR(45) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY,
  format_version SMALLINT NOT NULL,
  key_text       TEXT     NOT NULL,
  state          CHAR(1)  NOT NULL,
  owner_token    BIGINT   NOT NULL,
  written_at     BIGINT   NOT NULL,
  expires_at     BIGINT   NOT NULL,
  receipt        LONGBLOB NOT NULL,
  INDEX idempotent_key_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

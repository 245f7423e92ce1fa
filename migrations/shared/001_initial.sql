-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS shared_head (
  id       INT NOT NULL PRIMARY KEY,
  identity VARBINARY(64) NOT NULL,
  version  BIGINT NOT NULL DEFAULT 0,
  purged   BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB;

INSERT IGNORE INTO shared_head (id, identity) VALUES (1, UUID());

CREATE TABLE IF NOT EXISTS shared_rows (
  name    VARBINARY(255) NOT NULL PRIMARY KEY,
  version BIGINT NOT NULL,
  body    LONGBLOB,
  INDEX shared_rows_by_version (version)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS shared_fences (
  cluster  VARBINARY(255) NOT NULL,
  instance VARBINARY(64) NOT NULL,
  epoch    BIGINT NOT NULL,
  sequence BIGINT NOT NULL,
  PRIMARY KEY (cluster, instance)
) ENGINE = InnoDB;

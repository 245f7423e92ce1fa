-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS fence (
  id            INT NOT NULL PRIMARY KEY,
  oldest_reader BIGINT NOT NULL,
  cluster       VARBINARY(64) NOT NULL DEFAULT '',
  epoch         BIGINT NOT NULL DEFAULT 0,
  sequence      BIGINT NOT NULL DEFAULT 0,
  next_job_key  BIGINT NOT NULL DEFAULT 0,
  next_job_id   BIGINT NOT NULL DEFAULT 0,
  next_blob_key BIGINT NOT NULL DEFAULT 0,
  holder        VARBINARY(8192) NOT NULL DEFAULT '',
  lease_until   BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB;

INSERT IGNORE INTO fence (id, oldest_reader) VALUES (1, 1);

CREATE TABLE IF NOT EXISTS jobs (
  job_key BIGINT NOT NULL PRIMARY KEY,
  job     LONGBLOB NOT NULL,
  spec    LONGBLOB NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS history (
  job_id          BIGINT NOT NULL,
  job_key         BIGINT NOT NULL,
  attempt         INT NOT NULL,
  group_id        BIGINT NOT NULL,
  uid             BIGINT NOT NULL,
  user_name       VARBINARY(255) NOT NULL,
  account         VARBINARY(255) NOT NULL,
  submit_time     BIGINT NOT NULL,
  end_time        BIGINT NOT NULL,
  script_key      BIGINT NOT NULL,
  environment_key BIGINT NOT NULL,
  job             LONGBLOB NOT NULL,
  spec            LONGBLOB NOT NULL,
  PRIMARY KEY (job_id, job_key, attempt),
  INDEX history_by_group (group_id),
  INDEX history_by_user (user_name, end_time, submit_time),
  INDEX history_by_end (end_time, submit_time)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS steps (
  job_key BIGINT NOT NULL,
  attempt INT NOT NULL,
  step_id INT NOT NULL,
  step    LONGBLOB NOT NULL,
  PRIMARY KEY (job_key, attempt, step_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS blobs (
  blob_key BIGINT NOT NULL PRIMARY KEY,
  content  LONGBLOB NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS records (
  digest BINARY(16) NOT NULL PRIMARY KEY,
  kind   BLOB NOT NULL,
  name   LONGBLOB NOT NULL,
  body   LONGBLOB NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS usage_days (
  day     BIGINT NOT NULL,
  end_day BIGINT NOT NULL,
  digest  BIGINT NOT NULL,
  label   MEDIUMBLOB NOT NULL,
  seconds BIGINT NOT NULL,
  PRIMARY KEY (day, end_day, digest)
) ENGINE = InnoDB;

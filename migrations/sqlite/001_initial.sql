-- +goose Up
CREATE TABLE fence (
  id            INTEGER PRIMARY KEY,
  oldest_reader INTEGER NOT NULL,
  cluster       TEXT NOT NULL DEFAULT '',
  epoch         INTEGER NOT NULL DEFAULT 0,
  sequence      INTEGER NOT NULL DEFAULT 0,
  next_job_key  INTEGER NOT NULL DEFAULT 0,
  next_job_id   INTEGER NOT NULL DEFAULT 0,
  next_blob_key INTEGER NOT NULL DEFAULT 0,
  holder        TEXT NOT NULL DEFAULT '',
  lease_until   INTEGER NOT NULL DEFAULT 0
);

INSERT INTO fence (id, oldest_reader) VALUES (1, 1);

CREATE TABLE jobs (
  job_key INTEGER PRIMARY KEY,
  job     BLOB NOT NULL,
  spec    BLOB NOT NULL
);

CREATE TABLE history (
  job_id          INTEGER NOT NULL,
  job_key         INTEGER NOT NULL,
  attempt         INTEGER NOT NULL,
  group_id        INTEGER NOT NULL,
  uid             INTEGER NOT NULL,
  user_name       BLOB NOT NULL,
  account         BLOB NOT NULL,
  submit_time     INTEGER NOT NULL,
  end_time        INTEGER NOT NULL,
  script_key      INTEGER NOT NULL,
  environment_key INTEGER NOT NULL,
  job             BLOB NOT NULL,
  spec            BLOB NOT NULL,
  PRIMARY KEY (job_id, job_key, attempt)
);
CREATE INDEX history_by_group ON history (group_id, job_id);
CREATE INDEX history_by_user ON history (user_name, end_time, submit_time, job_id);
CREATE INDEX history_by_end ON history (end_time, submit_time, job_id);

CREATE TABLE steps (
  job_key INTEGER NOT NULL,
  attempt INTEGER NOT NULL,
  step_id INTEGER NOT NULL,
  step    BLOB NOT NULL,
  PRIMARY KEY (job_key, attempt, step_id)
) WITHOUT ROWID;

CREATE TABLE blobs (
  blob_key INTEGER PRIMARY KEY,
  content  BLOB NOT NULL
);

CREATE TABLE records (
  digest BLOB PRIMARY KEY,
  kind   BLOB NOT NULL,
  name   BLOB NOT NULL,
  body   BLOB NOT NULL
) WITHOUT ROWID;

CREATE TABLE usage_days (
  day     INTEGER NOT NULL,
  end_day INTEGER NOT NULL,
  digest  INTEGER NOT NULL,
  label   BLOB NOT NULL,
  seconds INTEGER NOT NULL,
  PRIMARY KEY (day, end_day, digest)
) WITHOUT ROWID;

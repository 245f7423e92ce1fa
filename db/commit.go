package db

import (
	"bytes"
	"crypto/sha256"
	"time"

	"sluice/scheduler/model"
)

var (
	putBlobs   = replaceInto("blobs", "blob_key", "content")
	putJobs    = replaceInto("jobs", "job_key", "job", "spec")
	dropJobs   = deleteFrom("jobs", "job_key")
	putHistory = replaceInto("history", "job_id", "job_key", "attempt", "group_id", "uid", "user_name", "account",
		"submit_time", "end_time", "script_key", "environment_key", "job", "spec")
	putSteps    = replaceInto("steps", "job_key", "attempt", "step_id", "step")
	putRecords  = replaceInto("records", "digest", "kind", "name", "body")
	dropRecords = deleteFrom("records", "digest")
)

// write is a statement with the values of all its rows.
type write struct {
	statement bulk
	values    []any
}

// Commit durably stores the batch that has this stamp, which follows the last one stored.
// After an error the batch may or may not be stored, and calling again with the same batch settles it.
// The exception is model.ErrFenced, after which nothing of this epoch is ever stored again.
func (s *Store) Commit(stamp model.Stamp, changes *model.Changes) error {
	texts := spareTexts.Get().(*bytes.Buffer)
	defer spareTexts.Put(texts)
	texts.Reset()
	writes, err := encodeChanges(changes, texts)
	if err != nil {
		return err
	}
	usage, err := s.usageWrite(changes.Usage)
	if err != nil {
		return err
	}
	writes = append(writes, usage)
	return s.writer.transact(func() error {
		began := time.Now()
		if moved, err := s.advanceFence(stamp, changes.Counters); !moved {
			return err
		}
		if err := s.writer.execAll(writes); err != nil {
			return err
		}
		// A long transaction has kept renewals out, and must not hand the lead to a standby as it ends.
		if time.Since(began) > leaseTime/4 {
			return s.setLease(stamp, leaseTime)
		}
		return nil
	})
}

func (w *writer) execAll(writes []write) error {
	for _, write := range writes {
		if err := w.execBulk(write.statement, write.values); err != nil {
			return err
		}
	}
	return nil
}

func encodeChanges(changes *model.Changes, texts *bytes.Buffer) ([]write, error) {
	encoder := encoder{texts: texts}
	var blobs, removed, history, steps []any
	for _, blob := range changes.Blobs {
		blobs = append(blobs, int64(blob.Key), notNull(blob.Bytes))
	}
	jobs := make([]any, 0, len(changes.Jobs)*putJobs.columns)
	for _, job := range changes.Jobs {
		jobs = append(jobs, int64(job.Key), encoder.job(job), encoder.spec(job.Spec))
	}
	for _, key := range changes.Removed {
		removed = append(removed, int64(key))
	}
	for _, job := range changes.History {
		spec := job.Spec
		history = append(history, int64(job.ID), int64(job.Key), int64(job.Attempt), int64(job.GroupID()),
			int64(spec.User.UID), indexedName(spec.User.Name), indexedName(spec.Account), int64(job.Submit), int64(job.Outcome.End),
			int64(spec.Launch.Script.Key), int64(spec.Launch.Environment.Key), encoder.job(job), encoder.spec(spec))
	}
	for _, step := range changes.Steps {
		steps = append(steps, int64(step.Job), int64(step.Attempt), int64(step.ID), encoder.encode(step))
	}
	kept, dropped := encodeRecords(changes.Records)
	return []write{
		{putBlobs, blobs}, {putJobs, jobs}, {dropJobs, removed}, {putHistory, history},
		{putSteps, steps}, {putRecords, kept}, {dropRecords, dropped},
	}, encoder.err
}

// encodeRecords keeps the last change to each record. A digest is the key, so that no name is too long for an index.
func encodeRecords(records []model.Record) (kept, dropped []any) {
	last := make(map[[2]string]int, len(records))
	for i, record := range records {
		last[[2]string{record.Kind, record.Name}] = i
	}
	for i, record := range records {
		if last[[2]string{record.Kind, record.Name}] != i {
			continue
		}
		digest := sha256.Sum256([]byte(record.Kind + "\x00" + record.Name))
		if record.Body == nil {
			dropped = append(dropped, digest[:16])
		} else {
			kept = append(kept, digest[:16], []byte(record.Kind), []byte(record.Name), record.Body)
		}
	}
	return kept, dropped
}

// indexedName cuts a name to the width of its column. The column only narrows a search; the spec has the whole name.
func indexedName(name string) []byte { return []byte(name[:min(len(name), 255)]) }

// notNull keeps the drivers from storing empty content as NULL.
func notNull(content []byte) []byte {
	if content == nil {
		return []byte{}
	}
	return content
}

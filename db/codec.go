package db

import (
	"bytes"
	"cmp"
	"sync"

	"github.com/goccy/go-json"

	"sluice/scheduler/model"
)

// A job is stored as two JSON documents, itself and its spec, so that a spec that many jobs
// share is encoded and decoded once, and is shared again after a restart.

// encoder keeps its first error.
type encoder struct {
	specs map[*model.Spec]any
	// texts has all that was encoded, end to end.
	texts *bytes.Buffer
	err   error
}

// spareTexts spares each commit the space for its rows.
var spareTexts = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (e *encoder) encode(value any) []byte {
	start := e.texts.Len()
	e.err = cmp.Or(e.err, json.NewEncoder(e.texts).Encode(value))
	return bytes.TrimSuffix(e.texts.Bytes()[start:], []byte("\n"))
}

func (e *encoder) job(job *model.Job) []byte {
	bare := *job
	bare.Spec = nil
	return e.encode(&bare)
}

func (e *encoder) spec(spec *model.Spec) any {
	if e.specs == nil {
		e.specs = map[*model.Spec]any{}
	}
	if e.specs[spec] == nil {
		e.specs[spec] = e.encode(spec)
	}
	return e.specs[spec]
}

// decoder remembers recent specs by their text.
type decoder map[string]*model.Spec

const maxRememberedSpecs = 4096

func (d decoder) job(jobText, specText []byte) (*model.Job, error) {
	job := new(model.Job)
	if err := json.Unmarshal(jobText, job); err != nil {
		return nil, err
	}
	if job.Spec = d[string(specText)]; job.Spec != nil {
		return job, nil
	}
	job.Spec = new(model.Spec)
	if err := json.Unmarshal(specText, job.Spec); err != nil {
		return nil, err
	}
	if len(d) == maxRememberedSpecs {
		clear(d)
	}
	d[string(specText)] = job.Spec
	return job, nil
}

package api

import (
	"context"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"

	"sluice/openapi/sluicev1"
	"sluice/scheduler/model"
	"sluice/server/problem"
	"sluice/server/service"
)

// ListJobs lists the queue.
func (s *Server) ListJobs(w http.ResponseWriter, r *http.Request, params sluicev1.ListJobsParams) {
	listJobs(w, r, params, s.service.Jobs)
}

// ListHistory lists jobs past and present.
func (s *Server) ListHistory(w http.ResponseWriter, r *http.Request, params sluicev1.ListHistoryParams) {
	listJobs(w, r, sluicev1.ListJobsParams(params), s.service.History)
}

func listJobs(w http.ResponseWriter, r *http.Request, params sluicev1.ListJobsParams,
	list func(context.Context, sluicev1.ListJobsParams) (*service.Listing, error),
) {
	// A misspelt filter would otherwise quietly select everything.
	for name := range r.URL.Query() {
		if known := listParameters(); !known[name] {
			problem.Write(w, model.Refuse(model.InvalidRequest, "%.40q is not one of the parameters %s",
				name, strings.Join(slices.Sorted(maps.Keys(known)), ", ")))
			return
		}
	}
	listing, err := list(r.Context(), params)
	if err != nil {
		problem.Write(w, err)
		return
	}
	stream(w, "jobs", listing.All(), func() map[string]any {
		rest := map[string]any{"now": listing.Now}
		if listing.Next != "" {
			rest["next"] = listing.Next
		}
		if len(listing.Unknown) > 0 {
			rest["unknown"] = listing.Unknown
		}
		return rest
	})
}

var listParameters = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for field := range reflect.TypeFor[sluicev1.ListJobsParams]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("form"), ",")
		names[name] = true
	}
	return names
})

// GetJob gets one job.
func (s *Server) GetJob(w http.ResponseWriter, r *http.Request, id string, params sluicev1.GetJobParams) {
	job, err := s.service.GetJob(r.Context(), id, params.Fields)
	reply(w, r, job, err)
}

// GetJobScript gets a job's script.
func (s *Server) GetJobScript(w http.ResponseWriter, r *http.Request, id string) {
	script, err := s.service.GetJobScript(r.Context(), id)
	replyBytes(w, script, err)
}

// GetJobEnvironment gets a job's environment.
func (s *Server) GetJobEnvironment(w http.ResponseWriter, r *http.Request, id string) {
	environment, err := s.service.GetJobEnvironment(r.Context(), id)
	replyBytes(w, environment, err)
}

// WaitForJob answers once a job has started or ended.
func (s *Server) WaitForJob(w http.ResponseWriter, r *http.Request, id string, params sluicev1.WaitForJobParams) {
	result, err := s.service.WaitForJob(r.Context(), id, params)
	reply(w, r, result, err)
}

// ExplainJob says why a job waits.
func (s *Server) ExplainJob(w http.ResponseWriter, r *http.Request, id string) {
	explanation, err := s.service.ExplainJob(r.Context(), id)
	reply(w, r, explanation, err)
}

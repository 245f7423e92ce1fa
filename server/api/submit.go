package api

import (
	"net/http"

	"sluice/openapi/sluicev1"
)

// SubmitJob serves POST /jobs.
func (s *Server) SubmitJob(w http.ResponseWriter, r *http.Request, params sluicev1.SubmitJobParams) {
	var request sluicev1.JobRequest
	if !decode(w, r, &request) {
		return
	}
	submission, err := s.service.SubmitJob(r.Context(), params, &request)
	status := http.StatusCreated
	if err == nil && submission.TestOnly {
		status = http.StatusOK
	}
	replyAs(w, status, submission, err)
}

// SubmitJobs serves POST /jobs/bulk.
func (s *Server) SubmitJobs(w http.ResponseWriter, r *http.Request, params sluicev1.SubmitJobsParams) {
	var request sluicev1.BulkRequest
	if !decode(w, r, &request) {
		return
	}
	submission, err := s.service.SubmitJobs(r.Context(), params, &request)
	status := http.StatusCreated
	if err == nil && submission.TestOnly {
		status = http.StatusOK
	}
	replyAs(w, status, submission, err)
}

// RerunJob submits a job again.
func (s *Server) RerunJob(w http.ResponseWriter, r *http.Request, id string, params sluicev1.RerunJobParams) {
	submission, err := s.service.RerunJob(r.Context(), id, params)
	replyAs(w, http.StatusCreated, submission, err)
}

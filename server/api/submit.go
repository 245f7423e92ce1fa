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

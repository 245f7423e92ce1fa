package api

import (
	"net/http"

	"sluice/openapi/sluicev1"
)

// ListTriggers lists triggers.
func (s *Server) ListTriggers(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.ListTriggers)
}

// SetTrigger adds a trigger.
func (s *Server) SetTrigger(w http.ResponseWriter, r *http.Request) {
	var request sluicev1.Trigger
	if decode(w, r, &request) {
		trigger, err := s.service.SetTrigger(r.Context(), &request)
		replyAs(w, http.StatusCreated, trigger, err)
	}
}

// ClearTrigger removes a trigger.
func (s *Server) ClearTrigger(w http.ResponseWriter, r *http.Request, id uint32) {
	done(w, s.service.ClearTrigger(r.Context(), id))
}

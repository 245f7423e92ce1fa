package api

import (
	"net/http"

	"sluice/openapi/sluicev1"
)

// GetCrontab gets a user's recurring jobs.
func (s *Server) GetCrontab(w http.ResponseWriter, r *http.Request, user string) {
	crontab, err := s.service.GetCrontab(r.Context(), user)
	reply(w, crontab, err)
}

// SetCrontab replaces a user's recurring jobs.
func (s *Server) SetCrontab(w http.ResponseWriter, r *http.Request, user string) {
	var request sluicev1.Crontab
	if decode(w, r, &request) {
		crontab, err := s.service.SetCrontab(r.Context(), user, request.Text)
		reply(w, crontab, err)
	}
}

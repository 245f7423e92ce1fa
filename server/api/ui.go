package api

import (
	"net/http"

	"sluice/openapi/sluicev1"
)

// CreateSignInLink makes a link to the web UI.
func (s *Server) CreateSignInLink(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.CreateSignInLink)
}

// GetActivity tells how busy the cluster has been.
func (s *Server) GetActivity(w http.ResponseWriter, r *http.Request, params sluicev1.GetActivityParams) {
	activity, err := s.service.GetActivity(r.Context(), params)
	reply(w, activity, err)
}

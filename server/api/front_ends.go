package api

import (
	"net/http"

	"sluice/openapi/sluicev1"
)

// ListFrontEnds lists front ends.
func (s *Server) ListFrontEnds(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.ListFrontEnds)
}

// UpdateFrontEnds changes front ends.
func (s *Server) UpdateFrontEnds(w http.ResponseWriter, r *http.Request, name string) {
	var update sluicev1.FrontEndUpdate
	if decode(w, r, &update) {
		done(w, s.service.UpdateFrontEnds(r.Context(), name, &update))
	}
}

package api

import "net/http"

// AmendHistory changes the records of finished jobs.
func (s *Server) AmendHistory(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.AmendHistory)
}

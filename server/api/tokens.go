package api

import (
	"net/http"
)

// CreateToken makes a token.
func (s *Server) CreateToken(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.CreateToken)
}

// ListTokens lists tokens.
func (s *Server) ListTokens(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.ListTokens)
}

// RevokeToken revokes a token.
func (s *Server) RevokeToken(w http.ResponseWriter, r *http.Request, id string) {
	done(w, s.service.RevokeToken(r.Context(), id))
}

// CreateJoinToken makes a join token.
func (s *Server) CreateJoinToken(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.CreateJoinToken)
}

// IssueCertificate certifies an agent's key.
func (s *Server) IssueCertificate(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.IssueCertificate)
}

// ListAgents lists the hosts that have joined.
func (s *Server) ListAgents(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.ListAgents)
}

// RevokeAgent shuts an agent out.
func (s *Server) RevokeAgent(w http.ResponseWriter, r *http.Request, id string) {
	done(w, s.service.RevokeAgent(r.Context(), id))
}

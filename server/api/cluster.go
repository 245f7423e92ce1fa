package api

import (
	"net/http"

	"sluice/openapi/sluicev1"
)

// GetHealth shows that the daemon is alive.
func (s *Server) GetHealth(w http.ResponseWriter, _ *http.Request) { done(w, nil) }

// GetReadiness shows whether changes can be stored.
func (s *Server) GetReadiness(w http.ResponseWriter, _ *http.Request) { done(w, s.service.Ready()) }

// GetCluster describes the cluster.
func (s *Server) GetCluster(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.GetCluster)
}

// ListClusters lists the clusters and their federations.
func (s *Server) ListClusters(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.ListClusters)
}

// GetConfig gets the settings.
func (s *Server) GetConfig(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.GetConfig)
}

// ListLicenses lists licences.
func (s *Server) ListLicenses(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.ListLicenses)
}

// GetDiagnostics gets the counters.
func (s *Server) GetDiagnostics(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.GetDiagnostics)
}

// ResetDiagnostics resets the counters.
func (s *Server) ResetDiagnostics(w http.ResponseWriter, r *http.Request) {
	done(w, s.service.ResetDiagnostics(r.Context()))
}

// Reconfigure reads the configuration again.
func (s *Server) Reconfigure(w http.ResponseWriter, r *http.Request) {
	done(w, s.service.Reconfigure(r.Context()))
}

// UpdateLogging changes what is logged.
func (s *Server) UpdateLogging(w http.ResponseWriter, r *http.Request) {
	var update sluicev1.LoggingUpdate
	if decode(w, r, &update) {
		done(w, s.service.UpdateLogging(r.Context(), &update))
	}
}

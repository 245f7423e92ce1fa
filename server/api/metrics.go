package api

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"sluice/server/problem"
)

// GetMetrics gives Prometheus every group of metrics.
func (s *Server) GetMetrics(w http.ResponseWriter, r *http.Request) { s.GetMetricGroup(w, r, "") }

// GetMetricGroup gives Prometheus one group of metrics.
func (s *Server) GetMetricGroup(w http.ResponseWriter, r *http.Request, group string) {
	gatherer, err := s.service.Metrics(r.Context(), group)
	if err != nil {
		problem.Write(w, err)
		return
	}
	promhttp.HandlerFor(gatherer, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, r)
}

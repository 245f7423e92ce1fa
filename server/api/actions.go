package api

import (
	"net/http"

	"sluice/openapi/sluicev1"
)

// UpdateJob changes a job.
func (s *Server) UpdateJob(w http.ResponseWriter, r *http.Request, id string) {
	var update sluicev1.JobUpdate
	if decode(w, r, &update) {
		_, err := s.service.UpdateJob(r.Context(), id, &update) // the answer has no body to carry a warning
		done(w, err)
	}
}

// CancelJob cancels a job.
func (s *Server) CancelJob(w http.ResponseWriter, r *http.Request, id string) {
	done(w, s.service.CancelJob(r.Context(), id))
}

// CancelJobs cancels jobs or steps.
func (s *Server) CancelJobs(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.CancelJobs)
}

// SignalJobs signals jobs or steps.
func (s *Server) SignalJobs(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.SignalJobs)
}

// UpdateJobs changes jobs.
func (s *Server) UpdateJobs(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.UpdateJobs)
}

// HoldJobs holds jobs.
func (s *Server) HoldJobs(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.HoldJobs)
}

// ReleaseJobs releases jobs.
func (s *Server) ReleaseJobs(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.ReleaseJobs)
}

// RequeueJobs requeues jobs.
func (s *Server) RequeueJobs(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.RequeueJobs)
}

// SuspendJobs suspends jobs.
func (s *Server) SuspendJobs(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.SuspendJobs)
}

// ResumeJobs resumes jobs.
func (s *Server) ResumeJobs(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.ResumeJobs)
}

// NotifyJobs writes a message to jobs.
func (s *Server) NotifyJobs(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.NotifyJobs)
}

// TopJobs moves jobs ahead of their owners' others.
func (s *Server) TopJobs(w http.ResponseWriter, r *http.Request) {
	post(w, r, s.service.TopJobs)
}

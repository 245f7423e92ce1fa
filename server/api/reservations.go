package api

import (
	"net/http"

	"sluice/openapi/sluicev1"
)

// ListReservations lists reservations.
func (s *Server) ListReservations(w http.ResponseWriter, r *http.Request) {
	get(w, r, s.service.ListReservations)
}

// GetReservation gets one reservation.
func (s *Server) GetReservation(w http.ResponseWriter, r *http.Request, name string) {
	reservation, err := s.service.GetReservation(r.Context(), name)
	reply(w, reservation, err)
}

// CreateReservation adds a reservation.
func (s *Server) CreateReservation(w http.ResponseWriter, r *http.Request) {
	var request sluicev1.ReservationRequest
	if decode(w, r, &request) {
		reservation, err := s.service.CreateReservation(r.Context(), &request)
		replyAs(w, http.StatusCreated, reservation, err)
	}
}

// UpdateReservation changes a reservation.
func (s *Server) UpdateReservation(w http.ResponseWriter, r *http.Request, name string) {
	var request sluicev1.ReservationRequest
	if decode(w, r, &request) {
		done(w, s.service.UpdateReservation(r.Context(), name, &request))
	}
}

// DeleteReservation removes a reservation.
func (s *Server) DeleteReservation(w http.ResponseWriter, r *http.Request, name string) {
	done(w, s.service.DeleteReservation(r.Context(), name))
}

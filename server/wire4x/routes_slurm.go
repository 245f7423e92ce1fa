package wire4x

import (
	"net/http"

	"sluice/server/wire"
)

func (s routes) SlurmGetConf(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(45), Settings)
}

func (s routes) SlurmGetDiag(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Diagnostics)
}

func (s routes) SlurmPostJobAllocate(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(41), allocate)
}

func (s routes) SlurmPostJobSubmit(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Submit)
}

func (s routes) SlurmDeleteJob(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), CancelJob)
}

func (s routes) SlurmGetJob(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), JobsOf(Queue))
}

func (s routes) SlurmPostJob(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), UpdateJob)
}

func (s routes) SlurmGetJobRequeue(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).Since(45).About(name), requeueJob)
}

func (s routes) SlurmDeleteJobs(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), cancelJobs)
}

func (s routes) SlurmGetJobs(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), JobsOf(Queue))
}

func (s routes) SlurmPostJobsRequeue(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(45), requeueJobs)
}

func (s routes) SlurmGetJobsState(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), jobStates)
}

func (s routes) SlurmGetLicenses(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Licenses)
}

func (s routes) SlurmGetNode(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), NodesOf(FindNodes))
}

func (s routes) SlurmPostNode(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), UpdateNodes)
}

func (s routes) SlurmGetNodes(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), NodesOf(FindNodes))
}

func (s routes) SlurmPostNodes(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), UpdateNodes)
}

func (s routes) SlurmDeletePartition(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).Since(45).About(name), removePartition)
}

func (s routes) SlurmGetPartition(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), Partitions)
}

func (s routes) SlurmGetPartitions(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Partitions)
}

func (s routes) SlurmPostPartitions(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(45), putPartitions)
}

func (s routes) SlurmGetPing(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Ping)
}

func (s routes) SlurmGetReconfigure(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), reconfigure)
}

func (s routes) SlurmPostReservation(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(43), putReservation)
}

func (s routes) SlurmDeleteReservation(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), removeReservation)
}

func (s routes) SlurmGetReservation(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), Reservations)
}

func (s routes) SlurmGetReservations(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Reservations)
}

func (s routes) SlurmPostReservations(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(43), putReservations)
}

func (s routes) SlurmGetResources(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).Since(44).About(name), jobLayout)
}

func (s routes) SlurmGetShares(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Shares)
}

func (s routes) UtilPostHostlist(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(44), foldHosts)
}

func (s routes) UtilPostHostnames(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(44), expandHosts)
}

func (s routes) SlurmPostNewNode(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(44), createNodes)
}

func (s routes) SlurmDeleteNode(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), DeleteNodes)
}

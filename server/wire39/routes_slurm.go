package wire39

import (
	"net/http"

	"sluice/openapi/slurm39"
	"sluice/server/wire"
	"sluice/server/wire4x"
)

func (s routes) SlurmDiag(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.Diag](wire4x.Diagnostics))
}

func (s routes) SlurmSubmitJob(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.JobSubmissionResponse](wire4x.Submit))
}

func (s routes) SlurmCancelJob(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[wire.Nothing](wire4x.CancelJob))
}

func (s routes) SlurmGetJob(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), JobsOf(wire4x.Queue))
}

func (s routes) SlurmUpdateJob(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.JobUpdateResponse](wire4x.UpdateJob))
}

func (s routes) SlurmGetJobs(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), JobsOf(wire4x.Queue))
}

func (s routes) SlurmSlurmctldGetLicenses(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.LicensesInfo](wire4x.Licenses))
}

func (s routes) SlurmGetNode(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), NodesOf(wire4x.FindNodes))
}

func (s routes) SlurmUpdateNode(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), wire4x.UpdateNodes)
}

func (s routes) SlurmGetNodes(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), NodesOf(wire4x.FindNodes))
}

func (s routes) SlurmGetPartition(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.PartitionsResponse](wire4x.Partitions))
}

func (s routes) SlurmGetPartitions(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.PartitionsResponse](wire4x.Partitions))
}

func (s routes) SlurmPing(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.Pings](wire4x.Ping))
}

func (s routes) SlurmGetReservation(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Reservations)
}

func (s routes) SlurmGetReservations(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Reservations)
}

func (s routes) SlurmDeleteNode(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), wire4x.DeleteNodes)
}

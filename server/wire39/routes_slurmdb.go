package wire39

import (
	"net/http"

	"sluice/openapi/slurm39"
	"sluice/server/wire"
	"sluice/server/wire4x"
)

func (s routes) SlurmdbDeleteAccount(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.DBResponseAccountDelete](wire4x.RemoveAccount))
}

func (s routes) SlurmdbGetAccount(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.DBAccountInfo](wire4x.Accounts))
}

func (s routes) SlurmdbGetAccounts(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBAccountInfo](wire4x.Accounts))
}

func (s routes) SlurmdbUpdateAccounts(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), wire4x.Put("accounts"))
}

func (s routes) SlurmdbDeleteAssociation(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBResponseAssociationsDelete](wire4x.RemoveAssociations(true)))
}

func (s routes) SlurmdbGetAssociation(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBAssociationsInfo](wire4x.Association))
}

func (s routes) SlurmdbDeleteAssociations(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBResponseAssociationsDelete](wire4x.RemoveAssociations(false)))
}

func (s routes) SlurmdbGetAssociations(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBAssociationsInfo](wire4x.Associations))
}

func (s routes) SlurmdbUpdateAssociations(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), wire4x.Put("associations"))
}

func (s routes) SlurmdbDeleteCluster(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.DBResponseClusterDelete](wire4x.RemoveCluster))
}

func (s routes) SlurmdbGetCluster(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.DBClustersInfo](wire4x.Clusters))
}

func (s routes) SlurmdbGetClusters(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBClustersInfo](wire4x.Clusters))
}

func (s routes) SlurmdbAddClusters(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), wire4x.Put("clusters"))
}

func (s routes) SlurmdbGetConfig(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBConfigInfo](wire4x.Config))
}

func (s routes) SlurmdbSetConfig(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), wire4x.PutConfig)
}

func (s routes) SlurmdbDiag(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBDiag](wire4x.DatabaseDiagnostics))
}

func (s routes) SlurmdbGetJob(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), RecordsOf(wire4x.History))
}

func (s routes) SlurmdbGetJobs(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), RecordsOf(wire4x.History))
}

func (s routes) SlurmdbGetQOS(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBQOSInfo](wire4x.QOS))
}

func (s routes) SlurmdbUpdateQOS(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), wire4x.Put("qos"))
}

func (s routes) SlurmdbDeleteQOS(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.DBResponseQOSDelete](wire4x.RemoveQOS))
}

func (s routes) SlurmdbGetSingleQOS(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.DBQOSInfo](wire4x.QOS))
}

func (s routes) SlurmdbGetTRES(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), TRES)
}

func (s routes) SlurmdbUpdateTRES(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), wire4x.Put("tres", "TRES"))
}

func (s routes) SlurmdbDeleteUser(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.DBResponseUserDelete](wire4x.RemoveUser))
}

func (s routes) SlurmdbGetUser(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.DBUserInfo](wire4x.Users))
}

func (s routes) SlurmdbGetUsers(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBUserInfo](wire4x.Users))
}

func (s routes) SlurmdbUpdateUsers(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), wire4x.Put("users"))
}

func (s routes) SlurmdbDeleteWCKey(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.DBResponseWCKeyDelete](wire4x.RemoveWCKey))
}

func (s routes) SlurmdbGetWCKey(w http.ResponseWriter, r *http.Request, name string) {
	wire.Serve(s.call(w, r).About(name), Restated[slurm39.DBWCKeyInfo](wire4x.WCKeys))
}

func (s routes) SlurmdbGetWCKeys(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), Restated[slurm39.DBWCKeyInfo](wire4x.WCKeys))
}

func (s routes) SlurmdbAddWCKeys(w http.ResponseWriter, r *http.Request) {
	wire.Serve(s.call(w, r), wire4x.Put("wckeys"))
}

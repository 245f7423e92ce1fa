package wire4x

import (
	"net/http"

	"sluice/server/wire"
)

func (s routes) SlurmdbDeleteAccount(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), RemoveAccount)
}

func (s routes) SlurmdbGetAccount(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), Accounts)
}

func (s routes) SlurmdbGetAccounts(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Accounts)
}

func (s routes) SlurmdbPostAccounts(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Put("accounts"))
}

func (s routes) SlurmdbPostAccountsAssociation(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), addAccounts)
}

func (s routes) SlurmdbDeleteAssociation(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), RemoveAssociations(true))
}

func (s routes) SlurmdbGetAssociation(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Association)
}

func (s routes) SlurmdbDeleteAssociations(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), RemoveAssociations(false))
}

func (s routes) SlurmdbGetAssociations(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Associations)
}

func (s routes) SlurmdbPostAssociations(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Put("associations"))
}

func (s routes) SlurmdbDeleteCluster(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), RemoveCluster)
}

func (s routes) SlurmdbGetCluster(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), Clusters)
}

func (s routes) SlurmdbGetClusters(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Clusters)
}

func (s routes) SlurmdbPostClusters(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Put("clusters"))
}

func (s routes) SlurmdbGetConf(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(45), databaseSettings)
}

func (s routes) SlurmdbGetConfig(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Config)
}

func (s routes) SlurmdbPostConfig(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), PutConfig)
}

func (s routes) SlurmdbGetDiag(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), DatabaseDiagnostics)
}

func (s routes) SlurmdbGetJob(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), RecordsOf(History))
}

func (s routes) SlurmdbGetJobs(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), RecordsOf(History))
}

func (s routes) SlurmdbGetPing(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(42), pingDatabase)
}

func (s routes) SlurmdbGetQOS(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), QOS)
}

func (s routes) SlurmdbPostQOS(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Put("qos"))
}

func (s routes) SlurmdbDeleteSingleQOS(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), RemoveQOS)
}

func (s routes) SlurmdbGetSingleQOS(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), QOS)
}

func (s routes) SlurmdbGetTRES(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), TRES)
}

func (s routes) SlurmdbPostTRES(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Put("TRES", "tres"))
}

func (s routes) SlurmdbDeleteUser(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), RemoveUser)
}

func (s routes) SlurmdbGetUser(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), Users)
}

func (s routes) SlurmdbGetUsers(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Users)
}

func (s routes) SlurmdbPostUsers(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Put("users"))
}

func (s routes) SlurmdbPostUsersAssociation(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), addUsers)
}

func (s routes) SlurmdbDeleteWCKey(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), RemoveWCKey)
}

func (s routes) SlurmdbGetWCKey(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).About(name), WCKeys)
}

func (s routes) SlurmdbGetWCKeys(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), WCKeys)
}

func (s routes) SlurmdbPostWCKeys(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), Put("wckeys"))
}

func (s routes) SlurmdbPostJob(w http.ResponseWriter, r *http.Request, version int, name string) {
	wire.Serve(s.call(w, r, version).Since(44).About(name), amendRecords)
}

func (s routes) SlurmdbPostJobs(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version).Since(44), amendRecords)
}

func (s routes) SlurmdbGetInstance(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), instances)
}

func (s routes) SlurmdbGetInstances(w http.ResponseWriter, r *http.Request, version int) {
	wire.Serve(s.call(w, r, version), instances)
}

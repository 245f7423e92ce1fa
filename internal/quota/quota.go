// Package quota names the limits of associations and QOS, once for the scheduler, the API and the commands.
package quota

import (
	"fmt"
	"maps"
	"strings"

	"sluice/internal/limit"
)

// Measure is what a limit counts.
type Measure uint8

// The measures. From TRES on, a limit has a number for each trackable resource.
const (
	Jobs        Measure = iota // running
	Submissions                // pending and running
	Accruing                   // pending and gaining age
	Wall                       // minutes: a job's time limit, or what a group has spent
	TRES
	TRESMinutes    // a job's, up to its time limit, or what a group has spent
	TRESRunMinutes // what running jobs may still spend
	TRESPerNode
	LeastTRES
)

// Scope is whose use a limit counts.
type Scope uint8

// The scopes.
const (
	Group Scope = iota // all the jobs of a QOS, or of an association and those below it
	PerJob
	PerUser // in an association, that association alone
	PerAccount
)

// Owner is what can have a limit.
type Owner uint8

// The owners.
const (
	Association Owner = 1 << iota
	QOS
)

// Kind is one of Slurm's limits.
type Kind struct {
	Name string
	// Short heads its column, and is another name for it.
	Short   string
	Measure Measure
	Scope   Scope
	Owners  Owner
}

// PerTRES reports that the limit has a number for each trackable resource.
func (k *Kind) PerTRES() bool { return k.Measure >= TRES }

// Kinds is every limit, in the order in which they are checked.
var Kinds = [...]Kind{
	{"GrpTRESMins", "GrpTRESMins", TRESMinutes, Group, Association | QOS},
	{"GrpTRESRunMins", "GrpTRESRunMins", TRESRunMinutes, Group, Association | QOS},
	{"GrpTRES", "GrpTRES", TRES, Group, Association | QOS},
	{"GrpJobs", "GrpJobs", Jobs, Group, Association | QOS},
	{"GrpJobsAccrue", "GrpJobsAccrue", Accruing, Group, Association | QOS},
	{"GrpSubmitJobs", "GrpSubmit", Submissions, Group, Association | QOS},
	{"GrpWall", "GrpWall", Wall, Group, Association | QOS},
	{"MaxTRESMinsPerJob", "MaxTRESMins", TRESMinutes, PerJob, Association | QOS},
	{"MaxTRESPerJob", "MaxTRES", TRES, PerJob, Association | QOS},
	{"MaxTRESPerNode", "MaxTRESPerNode", TRESPerNode, PerJob, Association | QOS},
	{"MinTRESPerJob", "MinTRES", LeastTRES, PerJob, QOS},
	{"MaxJobs", "MaxJobs", Jobs, PerUser, Association},
	{"MaxJobsAccrue", "MaxJobsAccrue", Accruing, PerUser, Association},
	{"MaxSubmitJobs", "MaxSubmit", Submissions, PerUser, Association},
	{"MaxTRESRunMins", "MaxTRESRunMins", TRESRunMinutes, PerUser, Association},
	{"MaxTRESPerAccount", "MaxTRESPA", TRES, PerAccount, QOS},
	{"MaxTRESRunMinsPerAccount", "MaxTRESRunMinsPA", TRESRunMinutes, PerAccount, QOS},
	{"MaxJobsPerAccount", "MaxJobsPA", Jobs, PerAccount, QOS},
	{"MaxJobsAccruePerAccount", "MaxJobsAccruePA", Accruing, PerAccount, QOS},
	{"MaxSubmitJobsPerAccount", "MaxSubmitPA", Submissions, PerAccount, QOS},
	{"MaxTRESPerUser", "MaxTRESPU", TRES, PerUser, QOS},
	{"MaxTRESRunMinsPerUser", "MaxTRESRunMinsPU", TRESRunMinutes, PerUser, QOS},
	{"MaxJobsPerUser", "MaxJobsPU", Jobs, PerUser, QOS},
	{"MaxJobsAccruePerUser", "MaxJobsAccruePU", Accruing, PerUser, QOS},
	{"MaxSubmitJobsPerUser", "MaxSubmitPU", Submissions, PerUser, QOS},
	{"MaxWallDurationPerJob", "MaxWall", Wall, PerJob, Association | QOS},
}

// Limits holds numbers by a kind's name, which for a limit on a resource is followed by a dot and the
// resource: MaxJobs, GrpTRES.cpu, MaxTRESPerUser.gres/gpu. Memory is megabytes and time is minutes.
type Limits map[string]limit.Limit

// Key is the key of a limit on one resource.
func Key(kind, tres string) string { return kind + "." + tres }

// ParseKey is the kind and the resource of a key.
func ParseKey(key string) (kind *Kind, tres string, err error) {
	name, tres, _ := strings.Cut(key, ".")
	for i := range Kinds {
		if kind = &Kinds[i]; kind.Name == name && kind.PerTRES() == (tres != "") {
			return kind, tres, nil
		}
	}
	return nil, "", fmt.Errorf("%.80q is not a limit, such as MaxJobs or GrpTRES.cpu", key)
}

// ByTRES returns the numbers of one kind of limit on resources.
func (l Limits) ByTRES(kind string) map[string]int64 {
	numbers := map[string]int64{}
	for key, value := range l {
		if name, tres, _ := strings.Cut(key, "."); name == kind {
			if n, set := value.Number(); set {
				numbers[tres] = n
			}
		}
	}
	return numbers
}

// With returns the limits after a change, in which unlimited removes one.
func (l Limits) With(change Limits) Limits {
	merged := Limits{}
	maps.Copy(merged, l)
	for key, value := range change {
		if value.IsUnlimited() {
			delete(merged, key)
		} else if !value.IsZero() {
			merged[key] = value
		}
	}
	if len(merged) == 0 {
		return nil
	}
	return merged
}

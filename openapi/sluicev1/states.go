package sluicev1

import "strings"

// jobStates is every state that Slurm's commands know, with its short code. Sluice never enters some.
var jobStates = [...]struct{ name, code string }{
	{"PENDING", "PD"}, {"RUNNING", "R"}, {"SUSPENDED", "S"}, {"COMPLETED", "CD"}, {"CANCELLED", "CA"},
	{"FAILED", "F"}, {"TIMEOUT", "TO"}, {"NODE_FAIL", "NF"}, {"PREEMPTED", "PR"}, {"BOOT_FAIL", "BF"},
	{"DEADLINE", "DL"}, {"OUT_OF_MEMORY", "OOM"}, {"REQUEUED", "RQ"}, {"COMPLETING", "CG"}, {"CONFIGURING", "CF"},
	{"REQUEUE_HOLD", "RH"}, {"REQUEUE_FED", "RF"}, {"RESIZING", "RS"}, {"RESV_DEL_HOLD", "RD"}, {"REVOKED", "RV"},
	{"SIGNALING", "SI"}, {"SPECIAL_EXIT", "SE"}, {"STAGE_OUT", "SO"}, {"STOPPED", "ST"}, {"LAUNCH_FAILED", "LF"},
	{"EXPEDITING", "EX"},
}

// StateNamed returns the full name of a job state given by name or short code, in any case.
func StateNamed(text string) (name string, known bool) {
	for _, state := range jobStates {
		if strings.EqualFold(text, state.name) || strings.EqualFold(text, state.code) {
			return state.name, true
		}
	}
	return "", false
}

// StateCode returns the short code of a job state, such as PD.
func StateCode(name string) string {
	for _, state := range jobStates {
		if name == state.name {
			return state.code
		}
	}
	return name
}

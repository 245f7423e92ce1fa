package view

import (
	"cmp"
	"fmt"
	"strconv"

	"sluice/internal/limit"
	"sluice/openapi/sluicev1"
	"sluice/scheduler/model"
)

var identityFields = map[string]fill{
	"id":             func(j *Jobs, o *sluicev1.Job) { o.ID = uint32(j.job.ID) },
	"key":            func(j *Jobs, o *sluicev1.Job) { o.Key = int64(j.job.Key) },
	"label":          func(j *Jobs, o *sluicev1.Job) { o.Label = Label(j.job) },
	"attempt":        func(j *Jobs, o *sluicev1.Job) { o.Attempt = j.job.Attempt },
	"name":           func(j *Jobs, o *sluicev1.Job) { o.Name = j.spec.Name },
	"cluster":        func(j *Jobs, o *sluicev1.Job) { o.Cluster = j.snapshot.Config.ClusterName },
	"batch":          func(j *Jobs, o *sluicev1.Job) { o.Batch = j.spec.Kind == model.KindBatch },
	"user":           func(j *Jobs, o *sluicev1.Job) { o.User = j.spec.User.Name },
	"uid":            func(j *Jobs, o *sluicev1.Job) { o.UID = j.spec.User.UID },
	"group":          func(j *Jobs, o *sluicev1.Job) { o.Group = j.spec.User.Group },
	"gid":            func(j *Jobs, o *sluicev1.Job) { o.GID = j.spec.User.GID },
	"account":        func(j *Jobs, o *sluicev1.Job) { o.Account = j.spec.Account },
	"association_id": func(j *Jobs, o *sluicev1.Job) { o.AssociationID = j.associationID() },
	"qos":            func(j *Jobs, o *sluicev1.Job) { o.QOS = j.spec.QOS },
	"qos_id":         func(j *Jobs, o *sluicev1.Job) { o.QOSID = j.qosID() },
	"partition":      func(j *Jobs, o *sluicev1.Job) { o.Partition = cmp.Or(j.run.Partition, j.spec.Partitions) },
	"reservation":    func(j *Jobs, o *sluicev1.Job) { o.Reservation = j.spec.Reservation },
	"wckey":          func(j *Jobs, o *sluicev1.Job) { o.WCKey = j.spec.WCKey },
	"licenses":       func(j *Jobs, o *sluicev1.Job) { o.Licenses = j.spec.Licenses },
	"comment":        func(j *Jobs, o *sluicev1.Job) { o.Comment = j.spec.Comment },
	"admin_comment":  func(j *Jobs, o *sluicev1.Job) { o.AdminComment = j.spec.AdminComment },
	"system_comment": func(j *Jobs, o *sluicev1.Job) { o.SystemComment = j.spec.SystemComment },
	"extra":          func(j *Jobs, o *sluicev1.Job) { o.Extra = j.spec.Extra },
	"array_job_id":   func(j *Jobs, o *sluicev1.Job) { o.ArrayJobID = uint32(j.array().ID) },
	"array_task_id": func(j *Jobs, o *sluicev1.Job) {
		o.ArrayTaskID = optional(j.job.Array != nil && !j.array().Folded(), j.array().Index)
	},
	"array_tasks":      func(j *Jobs, o *sluicev1.Job) { o.ArrayTasks = foldedTasks(j.array()) },
	"array_task_count": func(j *Jobs, o *sluicev1.Job) { o.ArrayTaskCount = j.array().Tasks.Len() },
	"array_throttle":   func(j *Jobs, o *sluicev1.Job) { o.ArrayThrottle = j.array().Throttle },
	"het_job_id":       func(j *Jobs, o *sluicev1.Job) { o.HetJobID = uint32(j.component().Leader) },
	"het_job_offset": func(j *Jobs, o *sluicev1.Job) {
		o.HetJobOffset = optional(j.job.Component != nil, j.component().Offset)
	},
	"het_job_ids": func(j *Jobs, o *sluicev1.Job) { o.HetJobIDs = componentIDs(j.job.Component) },
}

var (
	noArray     model.Array
	noComponent model.Component
)

func (j *Jobs) array() *model.Array { return cmp.Or(j.job.Array, &noArray) }

func (j *Jobs) component() *model.Component { return cmp.Or(j.job.Component, &noComponent) }

func optional[N int32 | uint32](present bool, number N) limit.Limit {
	if !present {
		return limit.Limit{}
	}
	return limit.Of(int64(number))
}

// Label is a job's id as the commands show it: 12, 12_3, 12_[4-9%2] or 12+1.
func Label(job *model.Job) string {
	group := strconv.Itoa(int(job.GroupID()))
	switch {
	case job.Component != nil:
		return group + "+" + strconv.Itoa(int(job.Component.Offset))
	case job.Array == nil:
		return group
	case job.Array.Folded():
		return group + "_[" + foldedTasks(job.Array) + "]"
	}
	return group + "_" + strconv.Itoa(int(job.Array.Index))
}

func foldedTasks(array *model.Array) string {
	if array.Folded() && array.Throttle > 0 {
		return array.Tasks.Stepped() + "%" + strconv.Itoa(int(array.Throttle))
	}
	return array.Tasks.Stepped()
}

func componentIDs(component *model.Component) string {
	if component == nil {
		return ""
	}
	return fmt.Sprintf("%d-%d", component.Leader, component.Leader+model.JobID(component.Size-1))
}

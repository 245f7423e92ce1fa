package service

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/openapi/sluicev1"
	"sluice/scheduler"
	"sluice/scheduler/limits"
	"sluice/scheduler/model"
	"sluice/server/auth"
)

// eachRun gives the part of each run, finished or not, that falls in a query's window.
// History does not say when a job was suspended, so that time is taken off the run's end.
func (s *Service) eachRun(ctx context.Context, snapshot *scheduler.Snapshot, query model.HistoryQuery, count func(job *model.Job, from, to model.Time)) error {
	for attempt, err := range s.merged(ctx, snapshot, snapshot.Jobs(0), &query) {
		if err != nil {
			return err
		}
		job := attempt.Job
		if job.Run == nil {
			continue
		}
		end := query.To
		if job.Outcome != nil {
			end = job.Outcome.End
		}
		if from, to := max(job.Run.Start, query.From), min(job.Run.Start.Add(job.Run.Elapsed(end)), query.To); from <= to {
			count(job, from, to)
		}
	}
	return nil
}

// GetUsage sums what jobs used in a period.
func (s *Service) GetUsage(ctx context.Context, params sluicev1.GetUsageParams) (*sluicev1.UsageReport, error) {
	v, err := s.viewer(ctx)
	if err != nil {
		return nil, err
	}
	if params.Since < 0 || params.Until <= params.Since {
		return nil, model.Refuse(model.InvalidRequest, "the period from %d to %d does not end after it starts", params.Since, params.Until)
	}
	type key struct {
		account, user, wckey string
		cpus                 int64
	}
	const jobs = "jobs" // counted beside the resources
	sums := map[key]limits.Amounts{}
	query := model.HistoryQuery{From: model.Time(params.Since), To: min(model.Time(params.Until), now()), Users: params.Users, Partitions: params.Partitions}
	err = s.eachRun(ctx, v.Snapshot, query, func(job *model.Job, from, to model.Time) {
		held, k := scheduler.Held(job), key{account: job.Spec.Account, user: job.Spec.User.Name, wckey: job.Spec.WCKey}
		if params.BySize {
			k.cpus = int64(held["cpu"])
		}
		if sums[k] == nil {
			sums[k] = limits.Amounts{}
		}
		sums[k][jobs]++
		for name, amount := range held {
			sums[k][name] += amount * float64(to-from)
		}
	})
	if err != nil {
		return nil, err
	}
	report := &sluicev1.UsageReport{Cluster: v.Directory.Cluster, Capacity: v.tracked(v.Capacity()), Usage: []sluicev1.UsageSum{}}
	for _, k := range slices.SortedFunc(maps.Keys(sums), func(a, b key) int {
		return cmp.Or(strings.Compare(a.account, b.account), strings.Compare(a.user, b.user), strings.Compare(a.wckey, b.wckey), cmp.Compare(a.cpus, b.cpus))
	}) {
		if v.seesMember(v.Config.Private.Usage, k.user, k.account) {
			report.Usage = append(report.Usage, sluicev1.UsageSum{
				Account: k.account, User: k.user, WCKey: k.wckey, CPUs: k.cpus, Jobs: int64(sums[k][jobs]), Seconds: v.tracked(sums[k]),
			})
		}
	}
	return report, nil
}

func (v viewer) tracked(amounts limits.Amounts) (shown sluicev1.Amounts) {
	for _, name := range v.Config.Accounting.TRES {
		shown = append(shown, sluicev1.Amount{Name: name, Count: int64(amounts[name])})
	}
	return shown
}

// RebuildUsage makes the usage behind fair share and limits equal history. Jobs go on meanwhile.
func (s *Service) RebuildUsage(ctx context.Context, params sluicev1.RebuildUsageParams) error {
	caller, err := s.authorize(ctx, auth.Administer)
	if err != nil {
		return err
	}
	// Two corrections of one error would make a new one.
	if !s.recounting.TryLock() {
		return model.Refuse(model.Busy, "usage is being rebuilt already")
	}
	defer s.recounting.Unlock()
	snapshot := s.control.Snapshot()
	recount := snapshot.Book.Recount(snapshot.Now)
	query := model.HistoryQuery{From: cmp.Or(model.Time(params.Since), snapshot.UsageSince()), To: snapshot.Now}
	err = s.eachRun(ctx, snapshot, query, func(job *model.Job, from, to model.Time) {
		recount.Add(scheduler.PayerOf(job), scheduler.Held(job), from, to)
	})
	if err != nil {
		return fmt.Errorf("usage is unchanged, since history could not be read: %w", err)
	}
	return s.control.Do(ctx, func(core *scheduler.Core) error { return core.CorrectUsage(caller.Actor, recount) })
}

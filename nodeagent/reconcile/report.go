package reconcile

import (
	"cmp"
	"fmt"
	"slices"

	"sluice/openapi/agentv1"
)

// maxEnds keeps one call well under the controller's limit on a body.
const maxEnds = 1000

// progress is how much a report tells. It only grows.
type progress struct {
	ended, cleaned bool
	fault          string
}

func progressOf(end agentv1.End) progress {
	return progress{end.Result != nil, end.Cleaned, end.Fault}
}

// queue lines up a report, if there is news. Of a job that the controller has given up, only a fault is.
func (m *Machine) queue(a *attempt, outcome *agentv1.Result) {
	end := agentv1.End{Ref: a.wanted.Ref, Job: a.wanted.Job.ID, Result: outcome, Cleaned: !a.running()}
	for _, claim := range a.claims {
		if claim.Result != nil {
			end.Fault = cmp.Or(end.Fault, claim.Result.Fault)
		}
	}
	now := progressOf(end)
	if a.listed && now != a.queued || now.fault != a.queued.fault {
		m.unreported[end.Ref], a.queued = end, now
	}
}

func (m *Machine) noteStuck(claim *Claim) {
	if claim.Result == nil || claim.Result.Stuck == "" && m.stuck[claim.Unit] == "" {
		return
	}
	m.stuckChanged = true
	delete(m.stuck, claim.Unit)
	if claim.Open() {
		m.stuck[claim.Unit] = fmt.Sprintf("Job %d: %s", claim.Job.ID, claim.Result.Stuck)
	}
}

// HasReports says whether there is anything to send.
func (m *Machine) HasReports() bool {
	return len(m.unreported)+len(m.unreportedSteps) > 0 || m.stuckChanged
}

// Reports is what to send. It stays the same, or grows, until Taken.
func (m *Machine) Reports() agentv1.Reports {
	stepEnds := m.stepEnds()
	if len(stepEnds) > maxEnds { // a job's end must not overtake those of its steps
		return agentv1.Reports{StepEnds: stepEnds[:maxEnds], Stuck: m.stuckList()}
	}
	ends := make([]agentv1.End, 0, len(m.unreported))
	for _, end := range m.unreported {
		ends = append(ends, end)
	}
	slices.SortFunc(ends, func(a, b agentv1.End) int { return a.Ref.Compare(b.Ref) })
	return agentv1.Reports{
		Ends: ends[:min(len(ends), maxEnds)], StepEnds: stepEnds, Stuck: m.stuckList(), Provisional: len(ends) == 0 && !m.stuckChanged,
	}
}

func (m *Machine) stuckList() []agentv1.Stuck {
	var list []agentv1.Stuck
	for unit, reason := range m.stuck {
		list = append(list, agentv1.Stuck{Node: unit.Node, Reason: reason})
	}
	slices.SortFunc(list, func(a, b agentv1.Stuck) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Reason, b.Reason))
	})
	return list
}

// Taken is the controller's answer to these reports. Unless they were provisional, it has stored them.
func (m *Machine) Taken(reports agentv1.Reports) {
	for _, end := range reports.Ends {
		if progressOf(m.unreported[end.Ref]) == progressOf(end) {
			delete(m.unreported, end.Ref)
		}
	}
	for _, end := range reports.StepEnds {
		delete(m.unreportedSteps, agentv1.StepRef{Ref: end.Ref, ID: end.ID})
	}
	m.stuckChanged = !slices.Equal(reports.Stuck, m.stuckList())
}

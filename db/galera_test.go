//go:build galera

package db

import (
	"errors"
	"strings"
	"testing"
	"time"

	"sluice/internal/mariadbtest"
	"sluice/scheduler/model"
)

// insist repeats a commit as a controller does.
func (l *leader) insist(changes model.Changes) {
	l.t.Helper()
	l.stamp.Sequence++
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		err := l.Commit(l.stamp, &changes)
		if err == nil {
			return
		} else if errors.Is(err, model.ErrFenced) || time.Now().After(deadline) {
			l.t.Fatal(err)
		}
	}
}

func TestGalera(t *testing.T) {
	members, dsn := mariadbtest.StartGalera(t)
	l := lead(t, mysqlAt(t, dsn)())
	var want []*model.Job
	crashed := make(chan bool)
	for key := range model.JobKey(200) {
		if key == 100 {
			go func() { members[0].Kill(); close(crashed) }()
		}
		want = append(want, pending(key+1))
		l.insist(model.Changes{Jobs: want[key:]})
	}
	<-crashed

	// The successor is on the one member that the leader has never used.
	third := mysqlAt(t, "mysql://test:secret@"+members[2].Address()+dsn[strings.LastIndex(dsn, "/"):])()
	successor := &leader{third, t, claimEventually(t, third, "standby")}
	_, jobs := successor.load(0)
	same(t, "the jobs after the loss of a member", want, jobs)

	l.stamp.Sequence++
	if err := l.Commit(l.stamp, &model.Changes{Removed: []model.JobKey{1}}); err == nil {
		t.Error("the old leader committed through another member")
	}
	members[0].Run()
	successor.insist(model.Changes{Jobs: []*model.Job{pending(201)}})
	_, jobs = (&leader{Store: mysqlAt(t, dsn)(), t: t}).load(0)
	same(t, "the jobs on the member that came back", append(want, pending(201)), jobs)
}

//go:build galera

package db

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"sluice/internal/mariadbtest"
	"sluice/scheduler/model"
)

// startGalera runs three members on loopback, and returns them with the address of a database in them.
func startGalera(t *testing.T) (members []*mariadbtest.Server, dsn string) {
	var peers, addresses []string
	for range 3 {
		peers = append(peers, fmt.Sprint("127.0.0.1:", mariadbtest.FreePort(t)))
	}
	for i, peer := range peers {
		members = append(members, mariadbtest.New(t,
			"--wsrep-on=ON", "--wsrep-provider=/usr/lib/galera/libgalera_smm.so", "--binlog-format=ROW", "--innodb-autoinc-lock-mode=2",
			"--wsrep-cluster-address=gcomm://"+strings.Join(peers, ","), "--wsrep-node-address="+peer, fmt.Sprint("--wsrep-node-name=m", i),
			fmt.Sprint("--wsrep-sst-receive-address=127.0.0.1:", mariadbtest.FreePort(t)),
			fmt.Sprintf("--wsrep-provider-options=gmcast.listen_addr=tcp://%s;ist.recv_addr=127.0.0.1:%d;gcache.size=16M", peer, mariadbtest.FreePort(t))))
		addresses = append(addresses, members[i].Address())
	}
	members[0].Run("--wsrep-new-cluster")
	members[1].Run()
	members[2].Run()
	return members, strings.Replace(members[0].NewDatabase(t), addresses[0], strings.Join(addresses, ","), 1)
}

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
	members, dsn := startGalera(t)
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

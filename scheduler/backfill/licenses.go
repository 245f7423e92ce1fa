package backfill

import (
	"sluice/scheduler/ledger"
	"sluice/scheduler/model"
)

// The cluster's licences are one more profile, whose amounts have a count for each of the ledger's.

func newLicenseProfile(l *ledger.Ledger) profile {
	p := profile{times: []model.Time{always}}
	for _, license := range l.Licenses() {
		p.free, p.width = append(p.free, license.Total), p.width+1
	}
	return p
}

// HoldLicenses is Hold, for licences.
func (t *Timeline) HoldLicenses(counts ledger.Amount, until model.Time, sign int64) {
	t.licenses.take(always, until, counts, sign)
}

// LicensesFrom returns the earliest time, from some time on, at which licences are free for so many seconds.
func (t *Timeline) LicensesFrom(counts ledger.Amount, from model.Time, seconds int64) model.Time {
	if counts == nil {
		return from
	}
	t.Work += int64(len(t.licenses.times)) / 8
	return t.licenses.firstFit(counts, from, seconds)
}

// LicensesUntil is FreeUntil, for licences.
func (t *Timeline) LicensesUntil(counts ledger.Amount, now model.Time) (model.Time, bool) {
	return t.licenses.freeUntil(counts, now)
}

package limits

import (
	"maps"
	"slices"
	"strings"

	"sluice/scheduler/accounts"
	"sluice/scheduler/model"
)

// After each of the Keeper's methods here, Regroup brings the sums into line.

// ForgetUnder forgets what was spent under an association.
func (k *Keeper) ForgetUnder(key accounts.Key, now model.Time) {
	for holder := range k.Publish().within(payerPrefix) {
		if slices.Contains(k.Holders(holder.payer()), OfAssociation(key)) {
			k.Forget(holder, now)
		}
	}
}

// ForgetAll forgets all that was spent, but under a QOS with NoDecay.
func (k *Keeper) ForgetAll(now model.Time) {
	for holder := range k.Publish().within("") {
		qos, isQOS := strings.CutPrefix(string(holder), qosPrefix)
		if isQOS && !k.Directory.QOS(qos).Has(accounts.NoDecay) || strings.HasPrefix(string(holder), payerPrefix) {
			k.Forget(holder, now)
		}
	}
}

// Forget clears the meter of a whole QOS or of a payer.
func (k *Keeper) Forget(holder Holder, now model.Time) {
	k.edit(holder, func(u *Use) { u.meter = Meter{At: now} })
	k.unsaved[holder] = true
}

// Recount is how far a book's meters were from the jobs that ran, as of one moment.
// It is made away from the writer, and stays true while the book moves on.
type Recount struct {
	book   *Book
	at     model.Time
	errors map[Holder]Amounts
}

// Recount begins as if no job had run.
func (b *Book) Recount(at model.Time) *Recount { return b.without(at, payerPrefix, qosPrefix) }

// Addition begins from the meters as they are.
func (b *Book) Addition(at model.Time) *Recount { return b.without(at) }

// Restate makes what the payers have spent the amounts given, and leaves the meters of the QOS alone.
func (b *Book) Restate(at model.Time, spent map[Payer]Amounts) *Recount {
	r := b.without(at, payerPrefix)
	for payer, seconds := range spent {
		r.errors[payer.holder()] = r.errors[payer.holder()].plus(seconds, 1)
	}
	return r
}

func (b *Book) without(at model.Time, prefixes ...string) *Recount {
	r := &Recount{b, at, map[Holder]Amounts{}}
	for _, prefix := range prefixes {
		for holder, use := range b.within(prefix) {
			read := *use
			read.advance(at)
			r.errors[holder] = Amounts(nil).plus(read.meter.Seconds, -1)
		}
	}
	return r
}

// Add counts a job that held some amounts from one time to another.
func (r *Recount) Add(payer Payer, held Amounts, from, to model.Time) {
	if to = min(to, r.at); to <= from {
		return
	}
	holders := []Holder{payer.holder()}
	for _, qos := range r.book.qosOf(payer) {
		holders = append(holders, OfQOS(qos.Name))
	}
	factor := r.book.Directory.QOS(payer.QOS).Factor()
	for _, holder := range holders {
		decay := r.book.Use(holder).decay
		r.errors[holder] = r.errors[holder].plus(held, factor*decay.gathers(to-from)*decay.remains(r.at-to))
	}
}

// Correct applies a recount.
func (k *Keeper) Correct(r *Recount) {
	for _, holder := range slices.Sorted(maps.Keys(r.errors)) {
		k.edit(holder, func(u *Use) { u.spend(Meter{r.at, r.errors[holder]}, 1) })
		k.unsaved[holder] = true
	}
}

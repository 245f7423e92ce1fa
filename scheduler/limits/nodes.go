package limits

import (
	"slices"
	"strings"

	"sluice/internal/quota"
	"sluice/scheduler/model"
)

// A limit on a group's nodes counts a node once, however many of the group's jobs are on it. So the book counts
// the jobs on each node: for every payer, and for those sums that have such a limit.

func (r *Rule) onGroupsNodes() bool {
	return r.Kind.Measure == quota.TRES && r.TRES == "node" && r.Kind.Scope != quota.PerJob
}

func tenancy(holder Holder, node string) string { return string(holder) + "\x01" + node }

// nodeLimited returns the sums in which a payer's nodes are told apart.
func (k *Keeper) nodeLimited(payer Payer) []Holder {
	holders, known := k.nodeHolders[payer]
	if !known {
		for _, rule := range k.Rules(payer) {
			if rule.onGroupsNodes() && !slices.Contains(holders, rule.Holder) {
				holders = append(holders, rule.Holder)
			}
		}
		k.nodeHolders[payer] = holders
	}
	return holders
}

// lodge adds jobs to a node, or takes them away, and returns how that changes the holder's count of repeats.
func (k *Keeper) lodge(holder Holder, node string, jobs int64) (repeats int64) {
	key := tenancy(holder, node)
	before, _ := k.tenants.Get(key)
	if before+jobs == 0 {
		k.tenants.Delete(key)
	} else {
		k.tenants.Set(key, before+jobs)
	}
	return max(before+jobs-1, 0) - max(before-1, 0)
}

func (k *Keeper) moveNodes(stake *Stake, sign int64) {
	if !k.Enforced || len(stake.Shares) == 0 {
		return
	}
	own := stake.Payer.holder()
	for i := range stake.Shares {
		k.lodge(own, stake.Shares[i].Node, sign)
	}
	if !k.summed {
		return
	}
	for _, holder := range k.nodeLimited(stake.Payer) {
		var repeats int64
		for i := range stake.Shares {
			repeats += k.lodge(holder, stake.Shares[i].Node, sign)
		}
		k.edit(holder, func(u *Use) { u.repeatedNodes += repeats })
	}
}

// regroupNodes carries a payer's nodes over from the book before.
func (k *Keeper) regroupNodes(old *Book, own Holder, sum func(Holder) *Use) {
	old.tenants.Ascend(tenancy(own, ""), func(key string, jobs int64) bool {
		node, more := strings.CutPrefix(key, tenancy(own, ""))
		if more {
			k.lodge(own, node, jobs)
			for _, holder := range k.nodeLimited(own.payer()) {
				sum(holder).repeatedNodes += k.lodge(holder, node, jobs)
			}
		}
		return more
	})
}

// newNodes is how many nodes a job adds to a holder's. Until it is placed, it is taken to share all that it could.
func (b *Book) newNodes(holder Holder, count float64, shares []model.Share) float64 {
	if shares == nil {
		return max(count-b.Use(holder).Holding("node"), 0)
	}
	for i := range shares {
		if _, shared := b.tenants.Get(tenancy(holder, shares[i].Node)); shared {
			count--
		}
	}
	return count
}

// Holding is how much of a resource the holder's jobs have between them.
func (u *Use) Holding(tres string) float64 {
	if tres == "node" {
		return u.Held[tres] - float64(u.repeatedNodes)
	}
	return u.Held[tres]
}

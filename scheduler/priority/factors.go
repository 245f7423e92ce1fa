// Package priority computes the factors of a job's priority, and the fair-share standing behind one of them.
package priority

import (
	"maps"
	"slices"
	"strings"

	"sluice/internal/slurmconf"
)

// Factors are each from 0 to 1, unless a NO_NORMAL flag says otherwise. Once weighted, they are points.
type Factors struct {
	Age, Association, FairShare, JobSize, Partition, QOS float64
	TRES                                                 map[string]float64
}

// Weighted turns factors into points.
func (f Factors) Weighted(conf *slurmconf.Priority) Factors {
	points := Factors{
		Age: f.Age * float64(conf.WeightAge), Association: f.Association * float64(conf.WeightAssoc),
		FairShare: f.FairShare * float64(conf.WeightFairShare), JobSize: f.JobSize * float64(conf.WeightJobSize),
		Partition: f.Partition * float64(conf.WeightPartition), QOS: f.QOS * float64(conf.WeightQOS),
		TRES: maps.Clone(f.TRES),
	}
	for name := range points.TRES {
		points.TRES[name] *= conf.WeightTRES[name]
	}
	return points
}

// Sum adds up points.
func (f Factors) Sum() float64 {
	sum := f.Age + f.Association + f.FairShare + f.JobSize + f.Partition + f.QOS
	if len(f.TRES) > 0 {
		for _, name := range slices.Sorted(maps.Keys(f.TRES)) {
			sum += f.TRES[name]
		}
	}
	return sum
}

// Normal is a value as a part of the greatest of its kind, or the value itself where that is not wanted.
func Normal(value, greatest float64, raw bool) float64 {
	switch {
	case raw:
		return value
	case greatest == 0:
		return 0
	}
	return value / greatest
}

// Size is the JobSize factor of a job that wants these parts of the cluster's nodes and CPUs.
func Size(conf *slurmconf.Priority, nodes, cpus, minutes float64) float64 {
	size := (nodes + cpus) / 2
	if conf.SmallRelativeToTime {
		size = cpus / max(minutes, 1)
	}
	if conf.FavorSmall {
		size = 1 - size
	}
	return min(max(size, 0), 1)
}

// Billing is what a job is charged each second for some resources, under a partition's weights.
func Billing(conf *slurmconf.Priority, weights, amounts map[string]float64) float64 {
	if len(weights) == 0 {
		return amounts["cpu"]
	}
	var sum, greatest float64
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		cost := weights[name] * amounts[name]
		if conf.MaxTRES && !strings.HasPrefix(name, "license/") {
			greatest = max(greatest, cost)
		} else {
			sum += cost
		}
	}
	return max(sum+greatest, 0)
}

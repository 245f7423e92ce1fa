package place

import (
	"iter"
	"maps"

	"github.com/bits-and-blooms/bitset"

	"sluice/internal/constraint"
	"sluice/internal/slurmconf"
)

func changeableNodes(conf *slurmconf.Config) map[string]*bitset.BitSet {
	nodes := map[string]*bitset.BitSet{}
	for i := range conf.Nodes {
		for _, feature := range conf.Changeable.On(conf.Nodes[i].Name) {
			if nodes[feature] == nil {
				nodes[feature] = bitset.New(uint(len(conf.Nodes)))
			}
			nodes[feature].Set(uint(i))
		}
	}
	return nodes
}

func withChangeable(active, changeable map[string]*bitset.BitSet) map[string]*bitset.BitSet {
	possible := maps.Clone(active)
	for feature, nodes := range changeable {
		if active[feature] != nil {
			nodes = nodes.Union(active[feature])
		}
		possible[feature] = nodes
	}
	return possible
}

// Features gives the nodes that have each feature now, and those that could. The caller must change neither.
func (c *Catalog) Features() (active, possible map[string]*bitset.BitSet) {
	return c.features, c.possible
}

// Alternatives lists the sets of features that would do, if the constraint names a changeable one.
func (d Demand) Alternatives() [][]string { return d.details.constraint.Alternatives() }

// reachable is the features that count for the constraint.
func (s *search) reachable() map[string]*bitset.BitSet {
	if s.when == ever || s.scope.MayChange {
		return s.possible
	}
	return s.features
}

// Prepare is Plan for nodes that may have to be made ready: it takes those of first before any other.
// For a demand with Alternatives, the caller has narrowed the scope to one of them.
func (p *Placer) Prepare(d Demand, scope Scope, rooms Rooms, first *bitset.BitSet) []Part {
	s := p.Catalog().newSearch(d, scope, rooms, later)
	s.first = first
	nodes := scope.Nodes.Clone()
	if d.Alternatives() == nil {
		return s.parts(s.run(nodes))
	}
	s.applyLists(nodes)
	return s.parts(s.minNodes <= s.maxNodes && s.chooseByTopology(constraint.Option{Nodes: nodes}))
}

// inOrder yields nodes, the best first. It skips those struck from the set meanwhile.
func (s *search) inOrder(nodes *bitset.BitSet) iter.Seq[int] {
	if s.first == nil {
		return s.byMerit(nodes)
	}
	return func(yield func(int) bool) {
		for _, part := range [...]*bitset.BitSet{nodes.Intersection(s.first), nodes.Difference(s.first)} {
			for node := range s.byMerit(part) {
				if nodes.Test(uint(node)) && !yield(node) {
					return
				}
			}
		}
	}
}

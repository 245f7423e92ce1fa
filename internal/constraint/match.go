package constraint

import "github.com/bits-and-blooms/bitset"

// Option is one way to satisfy an expression: every node comes from Nodes, and each quota is met.
type Option struct {
	Nodes  *bitset.BitSet
	Quotas []Quota
}

// Quota asks for Count nodes from a set. A node serves one quota only.
type Quota struct {
	Nodes *bitset.BitSet
	Count int
}

// Features lists the names that the expression uses, in the order written.
func (e *Expression) Features() []string { return appendFeatures(nil, e.terms) }

func appendFeatures(names []string, terms []term) []string {
	for _, t := range terms {
		if t.feature != "" {
			names = append(names, t.feature)
		}
		names = appendFeatures(names, t.inner)
	}
	return names
}

// CountedNodes is the sum of the expression's counts.
func (e *Expression) CountedNodes() int {
	sum := 0
	for _, t := range e.terms {
		sum += t.count
		for _, inner := range t.inner {
			sum += inner.count
		}
	}
	return sum
}

// Options returns the ways to satisfy the expression among some nodes, in the order written.
// The caller may change the sets that it gets.
func (e *Expression) Options(among *bitset.BitSet, features map[string]*bitset.BitSet) []Option {
	if e.alternatives != nil {
		options := make([]Option, len(e.alternatives))
		for i, wanted := range e.alternatives {
			options[i].Nodes = Having(among, wanted, features)
		}
		return options
	}
	alternatives := 1
	for _, t := range e.terms {
		if t.bracketed && !t.counted() {
			alternatives = len(t.inner)
		}
	}
	options := make([]Option, alternatives)
	for i := range options {
		m := matcher{among: among, features: features, alternative: i}
		options[i].Nodes = m.sequence(e.terms)
		options[i].Quotas = m.quotas
	}
	return options
}

type matcher struct {
	among       *bitset.BitSet
	features    map[string]*bitset.BitSet
	alternative int
	quotas      []Quota
}

func (m *matcher) sequence(terms []term) *bitset.BitSet {
	nodes := m.term(terms[0])
	for _, t := range terms[1:] {
		if t.or {
			nodes.InPlaceUnion(m.term(t))
		} else {
			nodes.InPlaceIntersection(m.term(t))
		}
	}
	return nodes
}

func (m *matcher) term(t term) *bitset.BitSet {
	var nodes *bitset.BitSet
	switch {
	case t.bracketed && !t.counted():
		nodes = m.term(t.inner[m.alternative])
	case t.inner != nil:
		nodes = m.sequence(t.inner)
	case m.features[t.feature] == nil:
		nodes = bitset.New(m.among.Len())
	default:
		nodes = m.among.Intersection(m.features[t.feature])
	}
	if t.count == 0 {
		return nodes
	}
	// A count says nothing of the job's other nodes.
	m.quotas = append(m.quotas, Quota{nodes, t.count})
	return m.among.Clone()
}

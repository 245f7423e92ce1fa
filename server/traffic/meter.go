// Package traffic counts requests, and keeps any one user from crowding out the others.
package traffic

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"sluice/openapi/sluicev1"
)

// Meter counts requests by route, by user and by status, since the start. The zero value is ready.
type Meter struct {
	mutex    sync.Mutex
	routes   map[route]*sluicev1.Timing
	users    map[uint32]*sluicev1.Timing
	statuses map[int]int64
}

type route struct{ method, pattern string }

// Request is one that has been answered. Pattern is empty where no route took it, and User where it had none.
type Request struct {
	Method, Pattern string
	User            string
	UID             uint32
	Status          int
	Took            time.Duration
}

// Count adds a request.
func (m *Meter) Count(request Request) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.routes == nil {
		m.routes, m.users, m.statuses = map[route]*sluicev1.Timing{}, map[uint32]*sluicev1.Timing{}, map[int]int64{}
	}
	m.statuses[request.Status]++
	if key := (route{request.Method, request.Pattern}); key.pattern != "" {
		if m.routes[key] == nil {
			m.routes[key] = &sluicev1.Timing{Name: key.method + " " + key.pattern}
		}
		add(m.routes[key], request.Took)
	}
	if request.User != "" {
		if m.users[request.UID] == nil {
			m.users[request.UID] = &sluicev1.Timing{Name: request.User, UID: request.UID}
		}
		add(m.users[request.UID], request.Took)
	}
}

func add(timing *sluicev1.Timing, took time.Duration) {
	timing.Count++
	timing.LastMicros = took.Microseconds()
	timing.TotalMicros += timing.LastMicros
	timing.MaxMicros = max(timing.MaxMicros, timing.LastMicros)
}

// Totals is a copy of a meter's counts. The lists start with the busiest.
type Totals struct {
	Routes, Users []sluicev1.Timing
	Statuses      map[int]int64
}

// Totals returns the counts.
func (m *Meter) Totals() Totals {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return Totals{busiestFirst(m.routes), busiestFirst(m.users), maps.Clone(m.statuses)}
}

func busiestFirst[Key comparable](timings map[Key]*sluicev1.Timing) []sluicev1.Timing {
	list := make([]sluicev1.Timing, 0, len(timings))
	for _, timing := range timings {
		list = append(list, *timing)
	}
	slices.SortFunc(list, func(a, b sluicev1.Timing) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
	return list
}

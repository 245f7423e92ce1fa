package shepherd

import (
	"cmp"
	"os"
	"time"

	"sluice/nodeagent/contain"
	"sluice/openapi/agentv1"
)

// meterEvery is the longest between readings of the energy counters, which wrap.
const meterEvery = 60

func (s *supervisor) startMeasuring() {
	s.mu.Lock()
	defer s.mu.Unlock()
	seconds := s.order.Enclosure.SampleEvery
	if s.order.Enclosure.Energy {
		s.inside.meter, seconds = contain.NewMeter(os.DirFS("/")), min(cmp.Or(seconds, meterEvery), meterEvery)
	}
	if seconds == 0 {
		return
	}
	interval := time.Duration(seconds) * time.Second
	s.inside.sampler = time.AfterFunc(interval, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.inside.sampler != nil {
			s.inside.peak = max(s.inside.peak, contain.Descendants().Use().Resident)
			if s.inside.meter != nil {
				s.inside.meter.Joules()
			}
			s.inside.sampler.Reset(interval)
		}
	})
}

// stopMeasuring completes the result. The lock is held.
func (s *supervisor) stopMeasuring() {
	if s.inside.sampler != nil {
		s.inside.sampler.Stop()
		s.inside.sampler = nil
	}
	s.result.Usage = s.withTotals(s.result.Usage)
	s.noteMemoryKills()
}

// withTotals adds what is measured for the unit as a whole. MaxRSS is of one task, so the whole counts only
// where there is no other.
func (s *supervisor) withTotals(usage agentv1.Usage) agentv1.Usage {
	if s.inside.meter != nil {
		usage.Joules = s.inside.meter.Joules()
	}
	if s.inside.tasks != 1 {
		return usage
	}
	usage.MaxRSS = max(usage.MaxRSS, s.inside.peak)
	if s.inside.cgroup != nil {
		usage.MaxRSS = cmp.Or(s.order.Enclosure.Cgroup.Peak(), usage.MaxRSS)
	}
	return usage
}

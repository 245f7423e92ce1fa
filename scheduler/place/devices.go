package place

import (
	"math"
	"math/bits"
	"strings"

	"sluice/internal/gres"
	"sluice/scheduler/ledger"
)

// fitDevices takes the generic resources that go with an offer.
func (s *search) fitDevices(o *offer, room ledger.Amount) bool {
	fits := true
	for i := range s.resources {
		r := &s.resources[i]
		count := times(r.perTask, o.tasks)
		if i < s.pooled {
			count = o.pooled[i]
		} else if r.perNode > 0 {
			fits = fits && count <= r.perNode
			count = r.perNode
		}
		if r.name == gres.GPU {
			s.fitting.gpus += count
		}
		if r.perSocket > 0 {
			fits = fits && s.takeBySocket(r, room)
			count -= times(r.perSocket, int64(s.shape.SocketsPerNode))
		}
		for s.details.gpuEach && gres.SharesGPU(r.name) && r.perTask > 0 && count > r.perTask && fits {
			fits, count = s.takeDevices(r, r.perTask, math.MaxUint64, room), count-r.perTask
		}
		fits = fits && s.takeDevices(r, count, math.MaxUint64, room)
	}
	return fits
}

// takeBySocket finds enough sockets that each have a free core and the resource.
func (s *search) takeBySocket(r *resource, room ledger.Amount) bool {
	left := s.shape.SocketsPerNode
	for socket, free := range s.fitting.free {
		mask, available := uint64(1)<<(socket%64), int64(0)
		for stock := range s.fitting.hardware.Stocks {
			available += s.available(r, stock, mask, room)
		}
		if left > 0 && free > 0 && available >= r.perSocket && s.takeDevices(r, r.perSocket, mask, room) {
			left--
		}
	}
	return left == 0
}

// available is how much of a stock is left that would serve as r on some sockets.
func (s *search) available(r *resource, i int, sockets uint64, room ledger.Amount) int64 {
	f := &s.fitting
	stock := &f.hardware.Stocks[i]
	if stock.Name != r.name || r.kind != "" && !strings.EqualFold(stock.Type, r.kind) || stock.Near&sockets == 0 {
		return 0
	}
	if s.details.gpuEach && r.perTask > 0 && len(stock.Rivals) > 0 && f.amount[ledger.FirstStock+i] > 0 {
		return 0
	}
	for _, rival := range stock.Rivals {
		if f.amount[ledger.FirstStock+rival] > 0 {
			return 0
		}
	}
	return f.hardware.Available(i, room) - f.amount[ledger.FirstStock+i]
}

func (s *search) takeDevices(r *resource, count int64, sockets uint64, room ledger.Amount) bool {
	f := &s.fitting
	for count > 0 {
		best, bestRank, bestAvailable := -1, int64(-1), int64(0)
		for i := range f.hardware.Stocks {
			available := s.available(r, i, sockets, room)
			if available <= 0 {
				continue
			}
			// The shards that are asked for at once all come from one GPU.
			if stock := &f.hardware.Stocks[i]; len(stock.Rivals) == 0 || !gres.SharesGPU(r.name) || available >= count {
				if rank := s.rank(stock, available); rank > bestRank {
					best, bestRank, bestAvailable = i, rank, available
				}
			}
		}
		if best < 0 {
			return false
		}
		taken := min(count, bestAvailable)
		f.amount[ledger.FirstStock+best] += taken
		count -= taken
		if near := f.hardware.Stocks[best].Near; near != math.MaxUint64 {
			f.near |= near
		}
	}
	return true
}

// rank prefers the device with the most free cores near it and then, to leave other GPUs whole,
// shards of one that is already divided. It is negative for a device that the job cannot use.
func (s *search) rank(stock *ledger.Stock, available int64) int64 {
	var cores int64
	for socket, free := range s.fitting.free {
		if bits.RotateLeft64(stock.Near, -socket)&1 != 0 {
			cores += free
		}
	}
	switch {
	case cores == 0 && s.details.bindCores:
		return -1
	case cores > 0 && available < stock.Count && !stock.Device.IsEmpty():
		return unbounded + cores
	}
	return cores
}

package traffic

import (
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"sluice/internal/slurmconf"
	"sluice/scheduler/model"
	"sluice/server/auth"
	"sluice/server/problem"
)

// The limits on what is in flight.
const (
	// MaxBody is the largest body of a request, in bytes.
	MaxBody = 16 << 20
	// MaxBodies is the most bytes of large bodies that are read or worked on at once, and MaxUserBodies the
	// most bytes of one user's.
	MaxBodies     = 256 << 20
	MaxUserBodies = 64 << 20
	// smallBody is a size that passes even when large bodies have taken all their room.
	smallBody = 64 << 10
	// MaxUserRequests is how many requests one user may have open, waits and streams included.
	MaxUserRequests = 8192
)

// logEvery keeps a flood of refusals from becoming a flood in the log.
const logEvery = 10 * time.Second

// Gate admits requests. The zero value is ready.
type Gate struct {
	mutex  sync.Mutex
	bodies int64
	users  map[uint32]*share
}

// share is what one user has in flight.
type share struct {
	requests int
	bodies   int64
	limit    slurmconf.RateLimit
	bucket   *rate.Limiter
	refused  int64
	logged   time.Time
}

// Enter admits a request with a body of some size, or refuses it at once. Leave must follow an admission.
func (g *Gate) Enter(caller *auth.Caller, size int64, limit slurmconf.RateLimit) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	user := g.users[caller.UID]
	if user == nil {
		if g.users == nil {
			g.users = map[uint32]*share{}
		}
		user = &share{}
		g.users[caller.UID] = user
	}
	var err error
	switch {
	case user.requests >= MaxUserRequests:
		err = model.Refuse(problem.RateLimited, "user %s has %d requests open, which is the limit", caller.Name, user.requests)
	case user.bodies+size > MaxUserBodies:
		err = model.Refuse(problem.RateLimited, "user %s is sending more than %d bytes at once", caller.Name, MaxUserBodies)
	case size > smallBody && g.bodies+size > MaxBodies:
		err = model.Refuse(problem.RateLimited, "the controller is already reading its limit of %d bytes at once", MaxBodies)
	case limit.Enabled && !caller.Superuser && !user.take(limit):
		err = model.Refuse(problem.RateLimited, "user %s is past the limit of %d requests every %d s, after a burst of %d",
			caller.Name, limit.RefillRate, limit.RefillPeriod, limit.BucketSize)
	default:
		user.requests++
		user.bodies += size
		g.bodies += size
		return nil
	}
	user.refused++
	if time.Since(user.logged) >= logEvery {
		slog.Info("rate limit exceeded", "user", caller.Name, "refused", user.refused, "limit", err)
		user.logged, user.refused = time.Now(), 0
	}
	return err
}

// Leave gives back what Enter took.
func (g *Gate) Leave(caller *auth.Caller, size int64) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	user := g.users[caller.UID]
	user.requests--
	user.bodies -= size
	g.bodies -= size
}

func (s *share) take(limit slurmconf.RateLimit) bool {
	if s.limit != limit {
		s.limit = limit
		s.bucket = rate.NewLimiter(rate.Limit(limit.RefillRate)/rate.Limit(limit.RefillPeriod), int(limit.BucketSize))
	}
	return s.bucket.Allow()
}

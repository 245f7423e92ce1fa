package backfill

// Predictor guesses run times from each user's latest jobs. The zero value knows none.
type Predictor struct {
	users map[string]*habits
}

// remembered is how many of a user's jobs are kept.
const remembered = 16

// habits is a user's latest runs, newest first.
type habits [remembered]run

type run struct{ limit, seconds int64 }

// Learn takes in a job that ran for some seconds under a time limit.
func (p *Predictor) Learn(user string, limit, seconds int64) {
	h := p.users[user]
	if h == nil {
		if h = new(habits); p.users == nil {
			p.users = map[string]*habits{}
		}
		p.users[user] = h
	}
	copy(h[1:], h[:])
	h[0] = run{limit, max(seconds, 1)}
}

// Predict returns the mean of the user's last two runs, and never more than the limit.
func (p *Predictor) Predict(user string, limit int64) int64 {
	h := p.users[user]
	if h == nil || h[1].seconds == 0 {
		return limit
	}
	return min((h[0].seconds+h[1].seconds)/2, limit)
}

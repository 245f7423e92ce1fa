package backfill

// Predictor guesses run times from each user's latest jobs. The zero value knows none.
type Predictor struct {
	lastTwo map[string][2]int64 // seconds, newest first
}

// Learn takes in a job that ran for some seconds.
func (p *Predictor) Learn(user string, seconds int64) {
	if p.lastTwo == nil {
		p.lastTwo = map[string][2]int64{}
	}
	p.lastTwo[user] = [2]int64{max(seconds, 1), p.lastTwo[user][0]}
}

// Predict returns the mean of the user's last two runs, or the time limit if that is less or there were not two.
func (p *Predictor) Predict(user string, limit int64) int64 {
	runs := p.lastTwo[user]
	if runs[1] == 0 {
		return limit
	}
	return min((runs[0]+runs[1])/2, limit)
}

package sluicev1

func (p *Problem) Error() string { return p.Detail }

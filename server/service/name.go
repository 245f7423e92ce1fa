package service

// ClusterName is in the envelope of each of Slurm's replies, for any caller that was admitted.
func (s *Service) ClusterName() string { return s.control.Snapshot().Config.ClusterName }

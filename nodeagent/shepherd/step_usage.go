package shepherd

import "sluice/internal/stepwire"

func (s *supervisor) measureTasks(states []stepwire.TaskState) {}

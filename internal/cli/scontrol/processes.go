package scontrol

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice/internal/cli"
	"sluice/internal/cli/table"
	"sluice/nodeagent/contain"
)

// listPIDs tells whose processes are whose by their variables, so it shows only the jobs that the caller could trace.
func (s *session) listPIDs(_ context.Context, args []string) error {
	args = append(args, "", "")
	wantedJob, wantedStep, _ := strings.Cut(strings.TrimPrefix(args[0], "*"), ".")
	var lines []string
	for _, unit := range contain.Supervised() {
		at := slices.IndexFunc(unit, func(p contain.Process) bool { return p.Getenv("SLURM_JOB_ID") != "" })
		if at < 0 {
			continue
		}
		job, step := unit[at].Getenv("SLURM_JOB_ID"), cmp.Or(unit[at].Getenv("SLURM_STEP_ID"), "batch")
		if cmp.Or(wantedJob, job) != job || cmp.Or(wantedStep, step) != step || args[1] != "" && args[1] != unit[at].Getenv("SLURMD_NODENAME") {
			continue
		}
		for _, process := range unit {
			local, global := "-", "-"
			if process.Getenv("SLURM_TASK_PID") == table.Decimal(int64(process.ID)) || process.ID == unit[at].ID {
				local, global = process.Getenv("SLURM_LOCALID"), process.Getenv("SLURM_PROCID")
			}
			lines = append(lines, fmt.Sprintf("%-8d %-8s %-8s %-7s %-8s\n", process.ID, job, step, local, global))
		}
	}
	if lines == nil {
		return cli.Verbatim(table.Choose(wantedJob == "", "No job steps exist on this node.", "JobId="+args[0]+" does not exist on this node."))
	}
	fmt.Fprint(s.call.Stdout, "PID      JOBID    STEPID   LOCALID GLOBALID\n", strings.Join(lines, ""))
	return nil
}

package nodeagent

import (
	"context"
	"os/exec"
	"syscall"
	"time"

	"sluice/nodeagent/shepherd"
)

const healthCheckTimeout = time.Minute

// checkHealth runs HealthCheckProgram, unless the node's last check is still running. As in Slurm, it is
// the program that drains a node, with scontrol.
func (a *Agent) checkHealth(ctx context.Context, program, node string) {
	if _, running := a.checks.LoadOrStore(node, true); running {
		return
	}
	defer a.checks.Delete(node)
	ctx, cancel := context.WithTimeout(ctx, healthCheckTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program)
	command.Dir = "/"
	command.Env = shepherd.SiteEnvironment(a.Bin, a.withNodeVariables(nil, node))
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	if err := command.Run(); err != nil {
		a.Log.Warn("HealthCheckProgram failed", "node", node, "program", program, "error", err)
	}
}

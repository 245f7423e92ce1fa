package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sluice/internal/clustertest"
)

// hosts is a controller and agents as separate daemons, each with a state folder of its own name.
type hosts struct {
	t   *testing.T
	top string
}

// start runs a daemon, and returns what kills it.
func (h hosts) start(name string, args ...string) (kill func()) {
	log, err := os.OpenFile(filepath.Join(h.top, name+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		h.t.Fatal(err)
	}
	defer log.Close()
	daemon := exec.Command(clustertest.Binary("sluiced"), append(args, "--state", name)...)
	daemon.Dir, daemon.Stderr = h.top, log
	if err := daemon.Start(); err != nil {
		h.t.Fatal(err)
	}
	kill = func() {
		_ = daemon.Process.Kill() // it may have been killed before
		_ = daemon.Wait()
	}
	h.t.Cleanup(kill)
	return kill
}

// await runs a script on a host until its output has a phrase.
func (h hosts) await(host string, user *syscall.Credential, script, phrase string) {
	h.t.Helper()
	var output []byte
	defer func() {
		if h.t.Failed() {
			logs, _ := exec.Command("sh", "-c", "tail "+h.top+"/*.log").Output()
			h.t.Logf("last output: %s\n%s", output, logs)
		}
	}()
	clustertest.Eventually(h.t, script+" to say "+phrase, func() bool {
		command := exec.Command("timeout", "20", "bash", "-c", script)
		command.Dir, command.SysProcAttr = h.top, &syscall.SysProcAttr{Credential: user}
		command.Env = []string{
			"PATH=" + filepath.Dir(clustertest.Binary("sluice")) + ":/usr/bin:/bin", "SLUICE_SOCKET=" + filepath.Join(h.top, host, "sluice.sock"),
		}
		output, _ = command.CombinedOutput()
		return strings.Contains(string(output), phrase)
	})
}

func unusedAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func TestAgentsOnOtherHosts(t *testing.T) {
	t.Parallel()
	user := clustertest.NeedUser(t, "user1")
	h := hosts{t, clustertest.TempDir(t)}
	h.await("", nil, `mkdir -m 777 work && printf '%s\n' SlurmdTimeout=3 ReturnToService=2 KillWait=1 'NodeName=n1 CPUs=1 RealMemory=10' `+
		`'NodeName=huge CPUs=4000 RealMemory=10' 'PartitionName=p Nodes=ALL Default=YES' >slurm.conf && echo ok`, "ok")
	address := unusedAddress(t)
	h.start("head", "controller", "--init", "--config", "slurm.conf", "--listen", address)
	h.await("head", nil, "sluice agent token --nodes n1,huge >node.token && sluice agent token --login >login.token && echo ok", "ok")
	h.start("login", "agent", "--controller", "https://"+address, "--token-file", "login.token", "--login")
	killNode := h.start("node", "agent", "--controller", "https://"+address, "--token-file", "node.token", "--nodes", "n1,huge")
	h.await("login", user, "sluice sinfo -hn n1 -o %t", "idle")
	h.await("login", user, "sluice sinfo -hn huge -o %E", "Low CPUs")
	h.await("node", user, "sluice squeue", "only for users with a job on it")
	h.await("login", nil, "sluice squeue", "cannot speak for root")

	h.await("login", user, `sluice sbatch --no-requeue -D work --wrap 'sluice squeue -ho %u >who; echo $$ >pid; `+
		`while [ -e ../slurm.conf ]; do sleep 0.1; done'`, "Submitted")
	h.await("", nil, "cat work/who work/pid | wc -l; cat work/who", "2\nuser1")
	killNode()
	h.await("login", user, "sluice sacct -nPX -o State", "NODE_FAIL")
	h.await("", nil, "kill -0 $(<work/pid) && echo alive", "alive")

	// It returns without a token, past an address where nothing listens, and ends the job that was given up.
	killNode = h.start("node", "agent", "--controller", "https://127.0.0.1:1,https://"+address, "--nodes", "n1,huge")
	h.await("", nil, gone("work/pid"), "gone")
	h.await("login", user, "sluice sinfo -hn n1 -o %t", "idle")
	h.await("", nil, `[ -z "$(ls node/spool/claims)" ] && echo empty`, "empty")

	// To a spool that has seen later commits, this database looks like one that was restored.
	killNode()
	h.await("", nil, `sed -i -E 's/"sequence":[0-9]+/"sequence":99999/' node/spool/stamp && echo ok`, "ok")
	h.start("node", "agent", "--controller", "https://"+address, "--nodes", "n1,huge")
	h.await("", nil, "cat node.log", "will join it afresh")
	h.await("login", user, "sluice sbatch --wait -o /dev/null --wrap true && echo ran", "ran")
}

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"sluice/internal/clustertest"
	"sluice/internal/mariadbtest"
)

// controller is one `sluiced controller`, with a folder of its own, as if on another machine.
type controller struct {
	t             testing.TB
	dir, dsn, url string
	process       *exec.Cmd
}

func newController(t testing.TB, dsn string) *controller {
	c := &controller{t: t, dir: clustertest.TempDir(t), dsn: dsn, url: fmt.Sprint("http://127.0.0.1:", mariadbtest.FreePort(t))}
	c.must(os.WriteFile(filepath.Join(c.dir, "slurm.conf"), []byte(clustertest.TwoNodes), 0o600))
	t.Cleanup(func() {
		c.signal(syscall.SIGKILL)
		if log, _ := os.ReadFile(filepath.Join(c.dir, "log")); t.Failed() {
			t.Logf("the log of %s:\n%s", c.url, log)
		}
	})
	return c
}

func (c *controller) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *controller) command(args ...string) *exec.Cmd {
	command := exec.Command(clustertest.Binary("sluiced"), append([]string{"controller", "--state", "state", "--config", "slurm.conf",
		"--db", c.dsn, "--listen", "127.0.0.1:0", "--http", strings.TrimPrefix(c.url, "http://")}, args...)...)
	command.Dir = c.dir
	return command
}

// start returns once requests are answered, by this controller or through it.
func (c *controller) start(args ...string) {
	log, err := os.OpenFile(filepath.Join(c.dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	c.must(err)
	defer log.Close()
	c.process = c.command(args...)
	c.process.Stderr = log
	c.must(c.process.Start())
	clustertest.Eventually(c.t, "the controller to answer", func() bool { return c.status("/sluice/v1/cluster") == http.StatusUnauthorized })
}

func (c *controller) signal(signal syscall.Signal) {
	if c.process == nil {
		return
	}
	c.must(c.process.Process.Signal(signal))
	if signal == syscall.SIGKILL || signal == syscall.SIGTERM {
		if err := c.process.Wait(); signal == syscall.SIGTERM {
			c.must(err)
		}
		c.process = nil
	}
}

func (c *controller) status(path string) int {
	response, err := http.Get(c.url + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (c *controller) leads() bool { return c.status("/sluice/v1/ready")/100 == 2 }

// run runs a command on the controller's socket.
func (c *controller) run(args ...string) string {
	c.t.Helper()
	command := exec.Command(clustertest.Binary("sluice"), args...)
	command.Env = []string{"SLUICE_SOCKET=" + filepath.Join(c.dir, "state", "sluice.sock")}
	out, err := command.CombinedOutput()
	if err != nil {
		c.t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (c *controller) expectRefusal(phrase string, args ...string) {
	c.t.Helper()
	if out, err := c.command(args...).CombinedOutput(); err == nil || !strings.Contains(string(out), phrase) {
		c.t.Errorf("want a failure that says %q, got %v: %s", phrase, err, out)
	}
}

// startPair returns a leader, a standby and a token.
func startPair(t testing.TB) (first, second *controller, token string) {
	dsn := mariadbtest.Start(t).NewDatabase(t)
	first, second = newController(t, dsn), newController(t, dsn)
	first.expectRefusal("give --init")
	first.start("--init")
	second.expectRefusal("Copy that folder", "--init")
	first.must(exec.Command("cp", "-a", filepath.Join(first.dir, "state", "keys"), filepath.Join(second.dir, "state")).Run())
	second.start()
	return first, second, strings.TrimPrefix(second.run("scontrol", "token"), "SLURM_JWT=")
}

func TestFailover(t *testing.T) {
	t.Parallel()
	first, second, token := startPair(t)
	streams := []*submissions{streamSubmissions(t, first.url, token), streamSubmissions(t, second.url, token)}
	bothAccept := func() {
		streams[0].awaitMore(t)
		streams[1].awaitMore(t)
	}
	bothAccept()

	first.signal(syscall.SIGKILL)
	clustertest.Eventually(t, "the standby to replace a killed leader", second.leads)
	first.start()
	bothAccept()

	second.signal(syscall.SIGSTOP)
	clustertest.Eventually(t, "the standby to replace a frozen leader", first.leads)
	streams[0].awaitMore(t)
	second.signal(syscall.SIGCONT)
	bothAccept()
	if second.leads() {
		t.Error("the thawed controller still leads")
	}

	first.signal(syscall.SIGTERM)
	clustertest.Eventually(t, "the standby to replace a stopped leader", second.leads)
	streams[1].awaitMore(t)
	streams[0].stop()
	streams[1].stop()
	streams[0].acknowledged = append(streams[0].acknowledged, streams[1].acknowledged...)
	streams[0].expectAllIn(t, func() string { return second.run("squeue", "-h", "-o", "%i") })
}

// BenchmarkTakeover times from a leader's kill -9 to the next accepted submission, with 100,000 jobs queued.
func BenchmarkTakeover(b *testing.B) {
	leader, standby, token := startPair(b)
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 50}}
	var clients sync.WaitGroup
	for range 50 {
		clients.Go(func() {
			for accepted := 0; accepted < 2000; accepted += min(submitHeld(client, leader.url, token), 1) {
			}
		})
	}
	clients.Wait()
	var slowest time.Duration
	for b.Loop() {
		killed := time.Now()
		leader.signal(syscall.SIGKILL)
		for submitHeld(client, standby.url, token) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		slowest = max(slowest, time.Since(killed))
		b.StopTimer()
		leader.start()
		leader, standby = standby, leader
		b.StartTimer()
	}
	b.ReportMetric(slowest.Seconds(), "slowest-s")
}

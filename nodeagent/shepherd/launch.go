package shepherd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/goccy/go-json"
	"golang.org/x/sys/unix"

	"sluice/internal/rlimits"
)

const launchWait = 5 * time.Second

// launchPlan is what must be done between fork and exec, where Go lets a parent do nothing.
type launchPlan struct {
	Path   string
	Limits []rlimits.Change
	// CPUs is the parent thread's, which a child loses on its way into a cgroup.
	CPUs []uint64
	// Report is the descriptor that gets the error number of a failed exec.
	Report int
}

// forkLauncher starts a task through Launch, and returns once that has become the task or failed to.
func (s *supervisor) forkLauncher(t program, limits []rlimits.Change) (int, error) {
	plan := launchPlan{Path: t.path, Limits: limits, Report: len(t.files), CPUs: make([]uint64, maxCPUs/64)}
	if err := affinity(unix.SYS_SCHED_GETAFFINITY, plan.CPUs); err != nil {
		return 0, err
	}
	text, err := json.Marshal(plan)
	if err != nil {
		return 0, err
	}
	report, reporter, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer report.Close()
	t.path, t.args = "/proc/self/exe", append([]string{"sluice", "launch", string(text)}, t.args...)
	t.files = append(slices.Clip(t.files), reporter.Fd())
	pid, err := s.fork(t, &s.order.Batch.User)
	reporter.Close()
	if err != nil {
		return 0, err
	}
	// The launcher is the user's process, and one that is stopped must not hold up the shepherd.
	_ = report.SetReadDeadline(time.Now().Add(launchWait))
	var errno [1]byte
	if _, err := io.ReadFull(report, errno[:]); err == nil {
		return 0, unix.Errno(errno[0])
	}
	return pid, nil
}

// Launch runs as the user, in the task's own process. Its arguments are a plan and then the task's.
func Launch(args []string) error {
	var plan launchPlan
	if len(args) < 2 || json.Unmarshal([]byte(args[0]), &plan) != nil || len(plan.CPUs) == 0 {
		return errors.New("only a shepherd starts a launcher")
	}
	runtime.LockOSThread()
	unix.CloseOnExec(plan.Report)
	environment := merge(os.Environ(), []string{taskPIDVariable + "=" + strconv.Itoa(os.Getpid())})
	err := errors.Join(unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0), affinity(unix.SYS_SCHED_SETAFFINITY, plan.CPUs))
	for _, change := range plan.Limits {
		err = errors.Join(err, unix.Setrlimit(change.Resource, &change.Limit))
	}
	if err != nil {
		return fmt.Errorf("setting the task's limits and CPUs: %w", err)
	}
	errno, _ := errors.AsType[unix.Errno](unix.Exec(plan.Path, args[1:], environment))
	_, _ = unix.Write(plan.Report, []byte{byte(errno)}) // the exit code says the same
	os.Exit(int(errno))
	return nil
}

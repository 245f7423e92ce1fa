// Package sbatch submits a batch script, in one request.
package sbatch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/goccy/go-json"

	"sluice/internal/cli"
	"sluice/internal/cli/table"
	"sluice/internal/jobopts"
	"sluice/openapi/sluicev1"
)

// badUsage is Slurm's exit status for an option that cannot be read.
const badUsage = 255

// Main runs sbatch.
func Main(call *cli.Call) error {
	job, err := readJob(call)
	if err != nil {
		return fail(call, err)
	}
	submission, err := send(call, job)
	if err != nil {
		return fail(call, fmt.Errorf("Batch job submission failed: %w", err)) //nolint:staticcheck // Slurm's phrase
	}
	warn(call, submission.Warnings)
	announce(call, job, submission)
	if job.Wait && !job.TestOnly {
		return wait(call, submission.ID)
	}
	return nil
}

// usageError is a fault in the options, wherever they were typed.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// fail reports an error of sbatch's own, with a status that SLURM_EXIT_ERROR can set apart from a job's.
func fail(call *cli.Call, err error) error {
	if exit, is := errors.AsType[cli.Exit](err); is {
		return exit
	}
	call.Fail(err)
	if status, err := strconv.ParseUint(os.Getenv("SLURM_EXIT_ERROR"), 10, 8); err == nil && status != 0 {
		return cli.Exit(status)
	}
	if _, is := errors.AsType[usageError](err); is {
		return cli.Exit(badUsage)
	}
	return cli.Exit(1)
}

func warn(call *cli.Call, warnings []sluicev1.SubmissionWarning) {
	for _, warning := range warnings {
		if warning.Line != 0 {
			call.Warnf("line %d of the script: %s", warning.Line, warning.Message)
		} else {
			call.Warnf("%s", warning.Message)
		}
	}
}

func send(call *cli.Call, job *jobopts.Options) (*sluicev1.Submission, error) {
	client, err := call.Client()
	if err != nil {
		return nil, err
	}
	if job.Verbose {
		shown := job.JobRequest
		shown.ScriptBase64, shown.EnvironmentBase64 = nil, nil
		text, err := json.Marshal(shown)
		if err != nil {
			return nil, err
		}
		call.Notef("request: %s", text)
	}
	// With a key the client may send the request again after a lost reply, and still get one job.
	params := &sluicev1.SubmitJobParams{TestOnly: job.TestOnly, IdempotencyKey: rand.Text()}
	return cli.Decode[sluicev1.Submission](client.SubmitJob(context.Background(), params, job.JobRequest))
}

func announce(call *cli.Call, job *jobopts.Options, submission *sluicev1.Submission) {
	switch start := submission.Expected; {
	case job.TestOnly && start == nil:
		call.Notef("Job would be accepted, but when it would start cannot be told")
	case job.TestOnly:
		call.Notef("Job %d to start at %s using %d processors on nodes %s in partition %s",
			submission.ID, table.Time(start.Time, "Unknown"), start.CPUs, start.Nodes, start.Partition)
	case job.Quiet:
	case job.Parsable && job.Clusters != "":
		fmt.Fprintf(call.Stdout, "%d;%s\n", submission.ID, submission.Cluster)
	case job.Parsable:
		fmt.Fprintln(call.Stdout, submission.ID)
	case job.Clusters != "":
		fmt.Fprintf(call.Stdout, "Submitted batch job %d on cluster %s\n", submission.ID, submission.Cluster)
	default:
		fmt.Fprintln(call.Stdout, "Submitted batch job", submission.ID)
	}
}

// pollSeconds is how long the controller holds each request, which is less than the client waits for an answer.
const pollSeconds = 45

// wait outlasts any outage, since the job does too.
func wait(call *cli.Call, id uint32) error {
	if err := call.Stdout.Flush(); err != nil {
		return err
	}
	client, err := call.Client()
	if err != nil {
		return err
	}
	label, params := strconv.FormatUint(uint64(id), 10), &sluicev1.WaitForJobParams{Timeout: pollSeconds}
	for wasOut := false; ; {
		result, err := cli.Decode[sluicev1.WaitResult](client.WaitForJob(context.Background(), label, params))
		_, isOut := errors.AsType[*cli.Outage](err)
		switch {
		case isOut:
			if !wasOut {
				call.Warnf("still waiting for job %d: %v", id, err)
			}
			time.Sleep(time.Second)
		case err != nil:
			return fail(call, fmt.Errorf("waiting for job %d: %w", id, err))
		case result.Done:
			return exitStatus(result.Job)
		}
		wasOut = isOut
	}
}

func exitStatus(job *sluicev1.Job) error {
	switch code := job.ExitCode.NumberOr(0); {
	case code > 0 && job.ExitSignal == 0:
		return cli.Exit(code)
	case job.State != "COMPLETED":
		return cli.Exit(1)
	}
	return nil
}

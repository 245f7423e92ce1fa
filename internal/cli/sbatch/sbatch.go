// Package sbatch submits a batch script, in one request.
package sbatch

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"sluice/internal/cli"
	"sluice/internal/cli/submitting"
	"sluice/internal/jobopts"
	"sluice/openapi/sluicev1"
)

// Main runs sbatch.
func Main(call *cli.Call) error {
	job, err := readJob(call)
	if err != nil {
		return submitting.Fail(call, err)
	}
	submission, err := submitting.Send(call, job)
	if err != nil {
		return submitting.Fail(call, fmt.Errorf("Batch job submission failed: %w", err)) //nolint:staticcheck // Slurm's phrase
	}
	submitting.Warn(call, submission.Warnings)
	announce(call, job, submission)
	if job.Wait && !job.TestOnly {
		return wait(call, submission.ID)
	}
	return nil
}

func announce(call *cli.Call, job *jobopts.Options, submission *sluicev1.Submission) {
	switch {
	case job.TestOnly:
		submitting.Forecast(call, submission)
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
			return submitting.Fail(call, fmt.Errorf("waiting for job %d: %w", id, err))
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

// Package rerun submits jobs again.
package rerun

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"sluice/internal/cli"
	"sluice/internal/cli/jobs"
	"sluice/internal/getopt"
	"sluice/openapi/sluicev1"
)

// Main runs sluice rerun.
func Main(call *cli.Call) error {
	var failed, parsable bool
	ids, err := call.Parse(getopt.Table{
		Usage: "[OPTION]... JOB...", About: "Submit a job again, as a new job with the same script, environment and resources.",
		Options: []getopt.Option{
			{Long: "failed", Help: "Only what has ended other than COMPLETED: of an array, those tasks.", Set: getopt.Flag(&failed)},
			{Long: "parsable", Help: "Print only the new id.", Set: getopt.Flag(&parsable)},
		},
	})
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		return errors.New("give a job's id")
	}
	client, err := call.Client()
	if err != nil {
		return err
	}
	for _, id := range ids {
		params := &sluicev1.RerunJobParams{Failed: failed, IdempotencyKey: rand.Text()}
		submission, err := cli.Decode[sluicev1.Submission](client.RerunJob(context.Background(), jobs.WithoutThrottle(id), params))
		if err != nil {
			call.Fail(err)
			continue
		}
		for _, warning := range submission.Warnings {
			call.Warnf("%s", warning.Message)
		}
		if !parsable {
			fmt.Fprint(call.Stdout, "Submitted batch job ")
		}
		fmt.Fprintln(call.Stdout, submission.ID)
	}
	return nil
}

// Package why prints the controller's account of why a job waits, or how it ended.
package why

import (
	"context"
	"errors"
	"fmt"

	"sluice/internal/cli"
	"sluice/internal/cli/jobs"
	"sluice/internal/cli/table"
	"sluice/internal/getopt"
	"sluice/openapi/sluicev1"
)

// Main runs sluice why.
func Main(call *cli.Call) error {
	ids, err := call.Parse(getopt.Table{Usage: "JOB...", About: "Say why a job waits and what would help, or how it ended."})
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
		if e, err := cli.Decode[sluicev1.Explanation](client.ExplainJob(context.Background(), jobs.WithoutThrottle(id))); err != nil {
			call.Fail(err)
		} else {
			explain(call, e)
		}
	}
	return nil
}

func explain(call *cli.Call, e *sluicev1.Explanation) {
	fmt.Fprintf(call.Stdout, "Job %s is %s%s.\n%s\n", e.Job, e.State, table.Choose(e.Reason == "None", "", " ("+e.Reason+")"), e.Summary)
	if e.Stuck {
		fmt.Fprintln(call.Stdout, "It will not start until somebody changes something.")
	}
	if e.ExpectedStartTime != 0 {
		fmt.Fprintf(call.Stdout, "It should start by %s.\n", table.Time(e.ExpectedStartTime, ""))
	}
	if e.Advice != "" {
		fmt.Fprintln(call.Stdout, e.Advice)
	}
}

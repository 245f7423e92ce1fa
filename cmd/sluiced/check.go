package main

import (
	"context"
	"fmt"
	"os"

	"sluice/internal/slurmconf"
)

func runCheck(_ context.Context, c *call) error {
	operands, err := c.parse(nil, "SLURM_CONF")
	if err != nil {
		return err
	}
	conf, standIns, err := slurmconf.LoadCopy(operands[0])
	for _, standIn := range standIns {
		fmt.Fprintln(os.Stderr, "sluiced: warning:", standIn)
	}
	if err != nil {
		return err
	}
	return conf.Report(os.Stdout)
}

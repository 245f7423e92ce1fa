package main

import (
	"context"
	"os"

	"sluice/internal/slurmconf"
)

func runCheck(_ context.Context, c *call) error {
	operands, err := c.parse(nil, "SLURM_CONF")
	if err != nil {
		return err
	}
	conf, err := slurmconf.Load(operands[0])
	if err != nil {
		return err
	}
	return conf.Report(os.Stdout)
}

package main

import (
	"sluice/internal/cli"
	"sluice/internal/cli/sbatch"
)

// commands is in the order of the help. One that has a name of Slurm's is also in commandnames.Slurm.
var commands = []cli.Command{
	// Submitting.
	{Name: "sbatch", About: "Submit a batch script.", Main: sbatch.Main},

	// Jobs and nodes.

	// Accounting.

	// Run by the node agent.
}

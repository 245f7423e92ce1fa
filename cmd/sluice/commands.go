package main

import (
	"sluice/internal/cli"
)

// commands is in the order of the help. One that has a name of Slurm's is also in commandnames.Slurm.
var commands = []cli.Command{
	// Submitting.

	// Jobs and nodes.

	// Accounting.

	// Run by the node agent.
}

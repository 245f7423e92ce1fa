// Package slurm39 is the code generated from the spec of Slurm's v0.0.39.
package slurm39

//go:generate go run ../generate -slurm models server

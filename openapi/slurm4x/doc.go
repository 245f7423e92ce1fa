// Package slurm4x is the code generated from the spec of Slurm's v0.0.40 to v0.0.45. Its types hold the
// fields of all those versions, with tags that tell sluice/internal/slurmjson which version has which.
package slurm4x

//go:generate go run ../generate -slurm models server

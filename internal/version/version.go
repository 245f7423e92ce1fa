// Package version says which Sluice this is, and which Slurm it stands in for.
package version

import "runtime/debug"

// Slurm is the release that tools are told of, and the three after it are its parts.
const (
	Slurm      = SlurmMajor + "." + SlurmMinor + "." + SlurmMicro
	SlurmMajor = "25"
	SlurmMinor = "11"
	SlurmMicro = "0"
)

// Sluice is the version that the Go tool stamped on this build.
func Sluice() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(devel)"
}

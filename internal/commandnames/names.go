// Package commandnames lists the names under which the sluice binary is linked.
package commandnames

// Slurm is the names of Slurm's commands that sluice answers to.
var Slurm = []string{
	"sacct",
	"sacctmgr",
	"salloc",
	"sattach",
	"sbatch",
	"sbcast",
	"scancel",
	"scontrol",
	"scrontab",
	"sdiag",
	"seff",
	"sinfo",
	"sprio",
	"squeue",
	"sreport",
	"srun",
	"sshare",
	"sstat",
	"strigger",
}

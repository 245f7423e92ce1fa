//go:build mpi

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"sluice/internal/clustertest"
)

// TestMPI needs MPI to name a folder with installations called mpich and openmpi.
func TestMPI(t *testing.T) {
	source, _ := filepath.Abs("testdata/allreduce.c")
	c := clustertest.Up(t, clustertest.Options{Config: fourNodes})
	c.Env = append(c.Env, "MPI="+os.Getenv("MPI"), "MPICH_CC=cc", "OMPI_CC=cc", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		// All the nodes are this machine.
		"FI_PROVIDER=tcp", "FI_TCP_IFACE=lo", "UCX_TLS=self,sm,tcp", "UCX_NET_DEVICES=lo", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,tcp", "OMPI_MCA_btl_tcp_if_include=lo",
		"PRTE_MCA_oob_tcp_if_include=lo")
	for _, library := range []string{"mpich", "openmpi"} {
		c.Sh("$MPI/" + library + "/bin/mpicc -Wl,--allow-shlib-undefined,-rpath,$MPI/" + library + "/lib -o " + library + " " + source)
	}
	for _, launcher := range []string{
		"srun -N4 --ntasks-per-node=2 ./mpich",
		"srun -N4 --ntasks-per-node=2 -m cyclic ./mpich",
		"srun -w 'n[1-2]' -n4 ./mpich : -w 'n[3-4]' -n4 ./mpich",
		"salloc -Q -N4 -n8 --ntasks-per-node=2 $MPI/mpich/bin/mpiexec -iface lo ./mpich",
		"salloc -Q -N4 -n8 --ntasks-per-node=2 $MPI/openmpi/bin/mpirun --bind-to none ./openmpi",
	} {
		c.Expect("set -o pipefail; "+launcher+" | sort | uniq -c | tr -s ' '", " 2 n1 size=8 sum=28\n 2 n2 size=8 sum=28\n 2 n3 size=8 sum=28\n 2 n4 size=8 sum=28")
	}
	c.Expect("sacct -nP -o JobName | grep -x -e hydra_pmi_proxy -e prted", "hydra_pmi_proxy\nprted")
	c.Expect("srun -N4 ./mpich abort 2>/dev/null || echo $?", "42")
	c.ExpectRefusal("srun -N4 ./mpich exit", "task 1 ended without finalizing MPI")
}

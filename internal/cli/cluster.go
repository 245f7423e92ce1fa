package cli

import (
	"context"
	"fmt"
	"strings"

	"sluice/internal/getopt"
	"sluice/openapi/sluicev1"
)

// Cluster describes the cluster and who it takes the caller for. It is asked for once.
func (c *Call) Cluster(ctx context.Context) (*sluicev1.Cluster, error) {
	if c.cluster != nil {
		return c.cluster, nil
	}
	client, err := c.Client()
	if err == nil {
		c.cluster, err = Decode[sluicev1.Cluster](client.GetCluster(ctx))
	}
	return c.cluster, err
}

// Clusters is the choice of -M. A command reaches one cluster, so the names can only be checked.
type Clusters []string

// Option returns -M.
func (names *Clusters) Option() getopt.Option {
	return getopt.Option{Short: 'M', Long: "clusters", Aliases: []string{"cluster"}, Value: "LIST", Env: "SLURM_CLUSTERS",
		Help: `This cluster's name, or "all".`, Set: getopt.List((*[]string)(names))}
}

// Connect returns the call's client, once it knows that the names are its cluster's.
func (names *Clusters) Connect(ctx context.Context, call *Call) (*sluicev1.Client, error) {
	for _, name := range *names {
		if strings.EqualFold(name, "all") || name == "-1" {
			continue
		}
		cluster, err := call.Cluster(ctx)
		if err != nil {
			return nil, err
		}
		if !strings.EqualFold(name, cluster.Name) {
			return nil, fmt.Errorf("there is no cluster %q; this one is %q", name, cluster.Name)
		}
	}
	return call.Client()
}

// FederationOptions returns the options that choose how much of a federation to show. A cluster on its
// own is all of its federation, so each of them asks for what is shown anyway.
func FederationOptions() []getopt.Option {
	same := func(string) error { return nil }
	return []getopt.Option{
		{Long: "local", Help: "Show this cluster only.", Set: same},
		{Long: "federation", Aliases: []string{"sibling"}, Help: "Show the whole federation, which is this cluster.", Set: same},
	}
}

// Concealed returns the names of the partitions that the caller is shown only on request:
// those that are hidden or closed to the caller's groups. Operators are shown all.
func (c *Call) Concealed(ctx context.Context, partitions []sluicev1.Partition) (map[string]bool, error) {
	concealed := map[string]bool{}
	for i := range partitions {
		if partitions[i].Hidden || !partitions[i].Usable {
			concealed[partitions[i].Name] = true
		}
	}
	if len(concealed) == 0 {
		return concealed, nil
	}
	cluster, err := c.Cluster(ctx)
	if err == nil && cluster.Caller.Role != "user" {
		clear(concealed)
	}
	return concealed, err
}

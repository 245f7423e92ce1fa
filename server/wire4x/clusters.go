package wire4x

import (
	"slices"

	"sluice/internal/hostlist"
	"sluice/internal/slurmjson"
	"sluice/openapi/sluicev1"
	"sluice/openapi/slurm4x"
	"sluice/server/wire"
)

// rpcVersion is the number by which Slurm's accounting knows the release that Sluice answers as.
const rpcVersion = 11264

func clustersOf(c *wire.Call, d *sluicev1.Directory) ([]slurm4x.ClusterRec, error) {
	clusters := each(d.Clusters, func(name *string) slurm4x.ClusterRec {
		cluster := slurm4x.ClusterRec{Name: *name}
		if root := slices.IndexFunc(d.Associations, func(a sluicev1.Association) bool { return a.Cluster == *name }); root >= 0 {
			cluster.Associations.Root = shortOf(&d.Associations[root])
		}
		return cluster
	})
	if own := slices.Index(d.Clusters, d.Cluster); own >= 0 {
		return clusters, describeOwnCluster(c, &clusters[own], d.TRES)
	}
	return clusters, nil
}

func describeOwnCluster(c *wire.Call, out *slurm4x.ClusterRec, tracked resources) error {
	controllers, err := Ping(c)
	if err != nil {
		return err
	}
	for _, controller := range controllers.Pings {
		if controller.Primary {
			out.Controller.Host = controller.Hostname
		}
	}
	nodes, err := c.Service.ListNodes(c, sluicev1.ListNodesParams{})
	if err != nil {
		return err
	}
	var names []string
	totals := map[string]int64{}
	for node, err := range nodes {
		if err != nil {
			return err
		}
		names = append(names, node.Name)
		for _, amount := range node.TRES {
			totals[amount.Name] += amount.Count
		}
	}
	totals["node"] = int64(len(names))
	out.Nodes, out.SelectPlugin, out.RPCVersion = hostlist.FoldSorted(names), "cons_tres", rpcVersion
	out.TRES = tracked.counted(totals)
	return nil
}

// Clusters lists the cluster in the path, or else all.
func Clusters(c *wire.Call) (reply slurm4x.OpenapiClustersResp, err error) {
	d, err := directory(c, selection{}, "clusters", "associations", "tres")
	if err != nil {
		return reply, err
	}
	names := namedBy(c, "cluster")
	d.Clusters = warnIfNone(c, slices.DeleteFunc(d.Clusters, func(name string) bool { return !names.has(name) }))
	reply.Clusters, err = clustersOf(c, d)
	return reply, err
}

// RemoveCluster removes the cluster in the path.
func RemoveCluster(c *wire.Call) (reply slurm4x.OpenapiClustersRemovedResp, err error) {
	reply.DeletedClusters, err = removeNamed(c, "cluster", sluicev1.DirectoryChange{Cluster: c.Name})
	return reply, err
}

func (e *edit) cluster(o slurmjson.Object) {
	o.Skip("controller", "nodes", "tres", "rpc_version", "select_plugin", "associations") // a cluster reports these itself
	e.at(creating, sluicev1.DirectoryChange{Action: sluicev1.DirectoryActionAdd, Cluster: o.String("name")})
}

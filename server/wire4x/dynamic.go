package wire4x

import (
	"sluice/openapi/slurm4x"
	"sluice/server/wire"
)

// RefuseDynamicNode answers a request to add or remove a node.
func RefuseDynamicNode(*wire.Call) (wire.Nothing, error) {
	return wire.Nothing{}, wire.Invalid("dynamic nodes are not supported; add or remove a node in slurm.conf, and reconfigure")
}

// instances lists the cloud instances that were nodes. Only a cloud node has one, so no filter finds any.
func instances(c *wire.Call) (slurm4x.OpenapiInstancesResp, error) {
	c.Query.Skip("cluster", "extra", "format", "instance_id", "instance_type", "node_list", "time_start", "time_end")
	c.Warn("", "there are no instances, since cloud nodes are not supported")
	return slurm4x.OpenapiInstancesResp{}, nil
}

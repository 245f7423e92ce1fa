package wire4x

import (
	"sluice/openapi/sluicev1"
	"sluice/openapi/slurm4x"
	"sluice/server/wire"
)

func createNodes(c *wire.Call) (wire.Nothing, error) {
	definition := sluicev1.NodeDefinition{Line: c.Body.String("node_conf")}
	if err := c.Check(); err != nil {
		return wire.Nothing{}, err
	}
	return wire.Nothing{}, asWrongUser(c.Service.CreateNodes(c, &definition))
}

// DeleteNodes removes dynamic nodes.
func DeleteNodes(c *wire.Call) (wire.Nothing, error) {
	return wire.Nothing{}, asWrongUser(c.Service.DeleteNodes(c, c.Name))
}

// instances lists the cloud instances that were nodes. None is recorded, so no filter finds any.
func instances(c *wire.Call) (slurm4x.OpenapiInstancesResp, error) {
	c.Query.Skip("cluster", "extra", "format", "instance_id", "instance_type", "node_list", "time_start", "time_end")
	c.Warn("", "there are no instances, since Sluice keeps no instance ids")
	return slurm4x.OpenapiInstancesResp{}, nil
}

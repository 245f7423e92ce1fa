package service

import (
	"context"

	"sluice/internal/hostlist"
	"sluice/openapi/sluicev1"
)

// GetTopology lists the switches or the blocks.
func (s *Service) GetTopology(ctx context.Context) (*sluicev1.Topology, error) {
	v, err := s.viewer(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkPublic(v.caller, v.Config.Private.Nodes, "nodes"); err != nil {
		return nil, err
	}
	shown := &sluicev1.Topology{}
	for _, each := range v.Config.Topology.Switches {
		shown.Switches = append(shown.Switches, sluicev1.NodeGroup{
			Name: each.Name, Level: each.Level, Nodes: hostlist.Fold(each.Nodes), Switches: hostlist.Fold(each.Switches),
		})
	}
	for _, each := range v.Config.Topology.Blocks {
		shown.Blocks = append(shown.Blocks, sluicev1.NodeGroup{Name: each.Name, Nodes: hostlist.Fold(each.Nodes)})
	}
	return shown, nil
}

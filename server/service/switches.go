package service

import "context"

// LeafSwitches maps each node to its leaf switch or its block. It is empty without a topology.
func (s *Service) LeafSwitches(ctx context.Context) (map[string]string, error) {
	v, err := s.viewer(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkPublic(v.caller, v.Config.Private.Nodes, "nodes"); err != nil {
		return nil, err
	}
	leaves := map[string]string{}
	for _, leaf := range v.Config.Topology.Switches {
		for _, node := range leaf.Nodes {
			if leaf.Level == 0 {
				leaves[node] = leaf.Name
			}
		}
	}
	for _, block := range v.Config.Topology.Blocks {
		for _, node := range block.Nodes {
			leaves[node] = block.Name
		}
	}
	return leaves, nil
}

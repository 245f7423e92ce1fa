package slurmconf

// Topology is topology.conf. With TopologyPlugin unset it is empty; otherwise it has switches or blocks.
type Topology struct {
	Switches []Switch `json:",omitempty"`
	Blocks   []Block  `json:",omitempty"`
	// BlockSizes is the node counts at which blocks are planned, smallest first.
	BlockSizes []int32 `json:",omitempty"`
}

// Switch is a leaf with nodes, or the parent of other switches.
type Switch struct {
	Name     string
	Level    int      // 0 for a leaf
	Switches []string `json:",omitempty"`
	Nodes    []string // all that are below it, in the order of Config.Nodes
}

// Block is a set of nodes that a job should not straddle.
type Block struct {
	Name  string
	Nodes []string
}

package auth

import (
	"slices"
	"sync"

	"sluice/internal/hostlist"
	"sluice/scheduler/model"
)

// AgentKind is the kind of the stored records of agents, which are named by their ids.
const AgentKind = "agent"

// Grant is what an agent may be.
type Grant struct {
	Role  string `json:"role"`            // membership.RoleNode or RoleLogin
	Nodes string `json:"nodes,omitempty"` // a host list
	// Trusted lets it speak for any user, with all that user's rights.
	Trusted bool `json:"trusted,omitempty"`
	// Dynamic lets it create those of its nodes that do not exist.
	Dynamic bool `json:"dynamic,omitempty"`
}

// Agent is a host that has joined. Its certificate works only while its record is stored.
type Agent struct {
	Grant
	ID      string     `json:"id"`
	Host    string     `json:"host,omitempty"` // as it named itself
	Joined  model.Time `json:"joined"`
	Expires model.Time `json:"expires"`

	local  bool
	expand sync.Once
	names  []string
}

// localAgent is a superuser on the controller's socket, which is how `sluiced up` runs its nodes.
var localAgent = &Agent{local: true}

// Serves reports that the agent may act as a node.
func (a *Agent) Serves(node string) bool {
	_, found := slices.BinarySearch(a.nodeNames(), node)
	return found || a.local
}

func (a *Agent) nodeNames() []string {
	a.expand.Do(func() {
		a.names, _ = hostlist.Expand(a.Nodes) // checked before it was stored
		slices.Sort(a.names)
	})
	return a.names
}

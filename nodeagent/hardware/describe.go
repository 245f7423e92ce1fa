package hardware

import (
	"fmt"
	"io"
	"strings"
)

// Describe writes the machine's line for slurm.conf, and as comments its true counts and its lines for gres.conf.
func (m *Machine) Describe(w io.Writer, name string) {
	node, threads := m.Node(name), m.CPUs().Len()
	var resources, devices []string
	for _, resource := range node.GRES {
		resources = append(resources, fmt.Sprintf("gpu:%s:%d", resource.Type, resource.Count))
		for _, device := range resource.Devices {
			line := fmt.Sprintf("# gres.conf: Name=gpu Type=%s File=%s", resource.Type, device.Files[0])
			if !device.Cores.IsEmpty() {
				line += " Cores=" + device.Cores.String()
			}
			devices = append(devices, line)
		}
	}
	fmt.Fprintf(w, "NodeName=%s CPUs=%d Boards=1 SocketsPerBoard=%d CoresPerSocket=%d ThreadsPerCore=%d",
		name, threads, node.Sockets, node.CoresPerSocket, node.ThreadsPerCore)
	if node.MemoryMB > 0 {
		fmt.Fprintf(w, " RealMemory=%d", node.MemoryMB)
	}
	if len(resources) > 0 {
		fmt.Fprint(w, " Gres=", strings.Join(resources, ","))
	}
	withCPUs := 0
	for _, domain := range m.Domains {
		if !domain.CPUs.IsEmpty() {
			withCPUs++
		}
	}
	fmt.Fprintf(w, "\n# sockets: %d, cores: %d, threads: %d, NUMA domains: %d with CPUs and %d without\n",
		m.Sockets(), len(m.Cores), threads, withCPUs, len(m.Domains)-withCPUs)
	if int64(node.CPUs) != threads {
		fmt.Fprintf(w, "# The sockets or cores are unequal, so jobs are scheduled on %d CPUs.\n", node.CPUs)
	}
	for _, line := range devices {
		fmt.Fprintln(w, line)
	}
}

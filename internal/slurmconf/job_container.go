package slurmconf

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// privateLine is a line of job_container.conf.
type privateLine struct {
	nodes      []string
	base, dirs string
}

func (p *privateLine) table() []setting {
	absolute := func(field *string) value {
		return bind(field, func(text string) (string, error) {
			paths := splitList(text)
			if field == &p.base && strings.EqualFold(text, "none") {
				return "none", nil
			}
			for i, path := range paths {
				if paths[i] = filepath.Clean(path); !filepath.IsAbs(path) || paths[i] == "/" {
					return "", fmt.Errorf("%.60q is not the absolute path of a folder below /", path)
				}
			}
			return joinList(paths), nil
		}, strings.TrimSpace)
	}
	return []setting{
		honoured("NodeName", hosts(&p.nodes)),
		honoured("BasePath", absolute(&p.base)),
		honoured("Dirs", absolute(&p.dirs)),
		needless("the base path is always made", "AutoBasePath"),
		needless("the node's later mounts always reach a job", "Shared"),
		needless("all of a job's own programs are in its namespace", "EntireStepInNS"),
		unsupported("use Prolog and Epilog", "InitScript CloneNS*"),
	}
}

// readPrivate gives each node its private folders. A line that names nodes overrides the others.
func (l *loader) readPrivate() error {
	c := l.config
	if !c.Tasks.PrivateTmp {
		return nil
	}
	all, own := privateLine{dirs: "/tmp,/dev/shm"}, map[string]privateLine{}
	err := l.companion("job_container.conf", func(ln line) error {
		var p privateLine
		err := l.applyAll(p.table(), "job_container.conf", ln.Position, ln.pairs)
		if p.nodes == nil {
			all.base, all.dirs = cmp.Or(p.base, all.base), cmp.Or(p.dirs, all.dirs)
		}
		for _, node := range p.nodes {
			own[node] = p
		}
		return err
	})
	if err != nil {
		return err
	}
	for i := range c.Nodes {
		node := &c.Nodes[i]
		switch base := cmp.Or(own[node.Name].base, all.base); base {
		case "":
			asked := slices.IndexFunc(c.Findings, func(f Finding) bool { return strings.HasSuffix(f.Setting, "/tmpfs") })
			return &Error{c.Findings[asked].Position, "job_container/tmpfs needs a BasePath for node " + node.Name +
				" in a job_container.conf beside slurm.conf; BasePath=none turns it off there"}
		case "none":
		default:
			node.PrivateBase = strings.ReplaceAll(strings.ReplaceAll(base, "%n", node.Name), "%h", node.Hostname)
			node.PrivateDirs = cmp.Or(own[node.Name].dirs, all.dirs)
		}
	}
	return nil
}

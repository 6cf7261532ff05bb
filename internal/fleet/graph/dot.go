package graph

import (
	"fmt"
	"strings"
)

// Inside the quotes of a label, only these mean anything to Graphviz.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// DOT returns the graph in Graphviz's language. An edge with risks is dashed,
// and is labelled with their names.
func (g *Graph) DOT() string {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph %q {\n", g.channel)
	for _, n := range g.nodes {
		fmt.Fprintf(&b, "  %q;\n", n.Version)
	}
	for _, n := range g.nodes {
		for _, e := range n.edges {
			fmt.Fprintf(&b, "  %q -> %q", n.Version, g.nodes[e.to].Version)
			if len(e.risks) > 0 {
				var names []string
				for _, r := range e.risks {
					names = append(names, plain(r.Name))
				}
				fmt.Fprintf(&b, ` [style=dashed, label="%s"]`, dotEscaper.Replace(strings.Join(names, ", ")))
			}
			b.WriteString(";\n")
		}
	}
	return b.String() + "}\n"
}

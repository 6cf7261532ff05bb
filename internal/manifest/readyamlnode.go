package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	yamlnode "go.yaml.in/yaml/v3"
)

// nodeSize is what a value counts for beside its text, when aliases are measured.
const nodeSize = 16

// anchored is the value of an anchor that has been read to its end.
type anchored struct {
	position
	size int
}

// position returns where n and its parts are, and its size with aliases expanded.
func (p *yamlParser) position(n *yamlnode.Node) (at position, size int, fault *Fault) {
	if n.Kind == yamlnode.AliasNode {
		return p.alias(n)
	}
	at.line, size = p.before+n.Line, nodeSize+len(n.Value)
	parts := make([]position, len(n.Content))
	for i, child := range n.Content {
		var more int
		if parts[i], more, fault = p.position(child); fault != nil {
			return at, 0, fault
		}
		size += more
	}
	switch n.Kind {
	case yamlnode.MappingNode:
		at.children, fault = p.members(n, parts)
	case yamlnode.SequenceNode:
		at.children = parts
	default:
		at.typed, fault = typedScalar(n)
	}
	if n.Anchor != "" {
		p.anchors[n] = &anchored{at, size}
	}
	return at, size, fault
}

func (p *yamlParser) alias(n *yamlnode.Node) (position, int, *Fault) {
	target := p.anchors[n.Alias]
	if target == nil {
		return position{}, 0, &Fault{Line: n.Line, Message: "an anchor contains itself"}
	}
	if p.aliased += target.size; p.aliased > maxAliased {
		return position{}, 0, &Fault{Line: n.Line, Message: fmt.Sprintf("aliases expand to more than the limit of %d MiB", maxAliased>>20)}
	}
	at := target.position
	at.line = p.before + n.Line
	return at, target.size, nil
}

// members pairs the keys and values of the map n. As in kubectl, a merge
// overrides the keys before it, and of the maps that it lists the first holds.
func (p *yamlParser) members(n *yamlnode.Node, parts []position) ([]position, *Fault) {
	var all, own []position
	for i := 0; i < len(parts); i += 2 {
		key, value := resolved(n.Content[i]), parts[i+1]
		if key.Kind == yamlnode.MappingNode && key.Line == n.Line && key.Column == n.Column+1 {
			return nil, &Fault{Line: key.Line, Message: "a value starts with {{; render the template first, or quote the value"}
		}
		if key.Kind != yamlnode.ScalarNode || key.Tag == "!!null" {
			return nil, &Fault{Line: n.Content[i].Line, Message: "a key is not text; quote a value that starts with { and a key such as null"}
		}
		value.line, value.name = parts[i].line, key.Value
		if parts[i].typed != "" {
			if value.name = keyAsRead(parts[i].typed); value.name != key.Value {
				value.typedName = key.Value
			}
		}
		switch own = append(own, value); {
		case key.Tag != "!!merge":
			all = append(all, value)
		case resolved(n.Content[i+1]).Kind == yamlnode.SequenceNode:
			for _, merged := range slices.Backward(value.children) {
				all = append(all, merged.children...)
			}
		default:
			all = append(all, value.children...)
		}
	}
	p.findDuplicates(own)
	return all, nil
}

func resolved(n *yamlnode.Node) *yamlnode.Node {
	if n.Kind == yamlnode.AliasNode {
		return n.Alias
	}
	return n
}

func keyAsRead(typed string) string {
	// A map may have very many plain numbers for keys, and a parse of each is dear.
	if n, err := strconv.Atoi(typed); err == nil && strconv.Itoa(n) == typed {
		return typed
	}
	value, _ := asKubectlReads([]byte(typed + ": 0"))
	members, _ := value.(map[string]any)
	for name := range members {
		return name
	}
	return typed
}

var (
	oldBoolean = regexp.MustCompile(`^(?i:y|yes|n|no|on|off)$`)
	notFinite  = regexp.MustCompile(`^[-+]?\.(?i:inf|nan)$`)
)

// typedScalar returns the text of a scalar that YAML 1.1 may read as something else.
func typedScalar(n *yamlnode.Node) (string, *Fault) {
	switch {
	case n.Style&yamlnode.TaggedStyle != 0 && len(n.Tag) > 1 && n.Tag[0] == '!' && n.Tag[1] != '!':
		// kubectl drops a tag that it does not know, and with it the first word of "!important note".
		return n.Tag + " " + n.Value, nil
	case n.Style != 0:
	case n.Tag == "!!float" && notFinite.MatchString(n.Value):
		return "", &Fault{Line: n.Line, Message: "JSON has no such number; quote it"}
	case n.Tag == "!!int", n.Tag == "!!float", n.Tag == "!!bool", len(n.Value) <= 3 && oldBoolean.MatchString(n.Value):
		return n.Value, nil
	}
	return "", nil
}

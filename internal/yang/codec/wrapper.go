package codec

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// ownName returns the name that a value of s may come wrapped in.
// For the root it is the one that NETCONF and RESTCONF use.
func ownName(s *schema.Node) string {
	if s.Parent == nil {
		return "data"
	}
	return s.Name
}

func isOwnName(s *schema.Node, name string) bool {
	if s.Parent == nil {
		return name == "data" || name == "ietf-restconf:data"
	}
	return name == s.Name || s.Parent.Child(name) == s
}

// unwrap returns what is inside data, if that is an object whose one member
// is s itself. Anything malformed is left for the decoder to report.
func unwrap(s *schema.Node, data []byte) (inner []byte, ok bool) {
	if s.Kind == schema.AnyData || !bytes.Contains(data[:min(len(data), wrapperWindow)], []byte(ownName(s)+`"`)) {
		return nil, false
	}
	var d decoder
	d.open(data)
	if d.in.PeekKind() != '{' {
		return nil, false
	}
	for d.enter(); d.more('}'); {
		name := string(d.name())
		value := d.raw()
		if isMetadata(name) {
			continue
		}
		if inner != nil || !isOwnName(s, name) || couldBe(s.Child(name), value) {
			return nil, false
		}
		inner = value
	}
	d.close()
	return inner, inner != nil && len(d.faults) == 0
}

// wrapperWindow is how far into a value its wrapper's name is looked for.
const wrapperWindow = 4 << 10

// couldBe reports whether value has the shape that RFC 7951 gives to child.
func couldBe(child *schema.Node, value jsontext.Value) bool {
	if child == nil {
		return false
	}
	switch kind := value.Kind(); child.Kind {
	case schema.AnyData:
		return true
	case schema.Container:
		return kind != '['
	case schema.List:
		return kind != '{' || hasKeys(child, value)
	case schema.LeafList:
		return kind != '{' && !holdsObject(value)
	default:
		return kind != '{' && !holdsObject(value) || isEmptyObject(value) && takesEmpty(child.Type())
	}
}

// hasKeys reports whether an object names every key of list, as a lone entry would.
func hasKeys(list *schema.Node, object []byte) bool {
	missing := slices.Clone(list.Keys())
	var d decoder
	d.open(object)
	for d.enter(); d.more('}'); {
		child := list.Child(string(d.name()))
		if kind := d.raw().Kind(); kind != '{' && kind != '[' {
			missing = slices.DeleteFunc(missing, func(k *schema.Node) bool { return k == child })
		}
	}
	return len(missing) == 0
}

// namesAncestor reports whether name is a step of p. A device that answers
// with such a member has answered from higher up than it was asked.
func namesAncestor(p path.Path, name string) bool {
	return slices.ContainsFunc(p, func(s path.Step) bool { return isOwnName(s.Node, name) })
}

func isMetadata(name string) bool { return name != "" && name[0] == '@' }

func holdsObject(value []byte) bool {
	inside := enclosed(value, '[', ']')
	return len(inside) > 0 && inside[0] == '{'
}

func isEmptyObject(value []byte) bool {
	inside := enclosed(value, '{', '}')
	return inside != nil && len(inside) == 0
}

func isNullArray(value []byte) bool { return string(enclosed(value, '[', ']')) == "null" }

// enclosed returns what value has between the two brackets, or nil if it has others.
func enclosed(value []byte, open, shut byte) []byte {
	value = bytes.Trim(value, space)
	if len(value) < 2 || value[0] != open || value[len(value)-1] != shut {
		return nil
	}
	if inside := bytes.Trim(value[1:len(value)-1], space); inside != nil {
		return inside
	}
	return []byte{}
}

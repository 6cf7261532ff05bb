package gnmi

import (
	"encoding/json"
	"regexp"

	pb "github.com/openconfig/gnmi/proto/gnmi"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// hollow reports whether n has no value but keys.
func hollow(n tree.Node) bool {
	if n.Kind() == tree.Leaf || n.Kind() == tree.LeafList {
		return n.Schema().IsKey()
	}
	for c := range n.All() {
		if !hollow(c) {
			return false
		}
	}
	return true
}

var emptyArray = regexp.MustCompile(`\[\s*\]`)

func jsonOf(value *pb.TypedValue) []byte {
	if data := value.GetJsonIetfVal(); data != nil {
		return data
	}
	return value.GetJsonVal()
}

// unwrapped takes anydata out of its own name, which the codec cannot tell from
// its content. Far more devices wrap values than hold such content.
func unwrapped(p path.Path, value *pb.TypedValue) *pb.TypedValue {
	s := p.Last().Node
	if s == nil || s.Kind != schema.AnyData {
		return value
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(jsonOf(value), &members) != nil || len(members) != 1 {
		return value
	}
	for name, inner := range members {
		if s.Parent.Child(name) == s {
			return &pb.TypedValue{Value: &pb.TypedValue_JsonIetfVal{JsonIetfVal: inner}}
		}
	}
	return value
}

// A survey tells of what a JSON value held that its tree does not show.
type survey struct {
	state   bool // it has state
	config  bool // it has a config leaf, if only a key
	emptied bool // it has an empty list or leaf-list of config, which may mean that one was cleared
}

func surveyJSON(s *schema.Node, data []byte) (found survey) {
	var value any
	if json.Unmarshal(data, &value) == nil {
		found.walk(s, value)
	}
	return found
}

func (found *survey) walk(s *schema.Node, value any) {
	switch value := value.(type) {
	case []any:
		found.emptied = found.emptied || len(value) == 0
		for _, item := range value {
			found.walk(s, item)
		}
	case map[string]any:
		found.config = found.config || s.Kind == schema.AnyData || len(value) == 0
		for name, member := range value {
			switch child := s.Child(name); {
			case child == nil && s.Parent != nil && s.Parent.Child(name) == s: // wrapped in its own name
				found.walk(s, member)
			case child == nil:
			case child.Config:
				found.walk(child, member)
			default:
				found.state = true
			}
		}
	default:
		found.config = true
	}
}

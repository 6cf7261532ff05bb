package gnmicodec

import (
	"encoding/base64"
	"strconv"
	"unicode/utf8"

	"github.com/openconfig/gnmi/proto/gnmi"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Value returns n as JSON_IETF.
func Value(n tree.Node) *gnmi.TypedValue {
	return &gnmi.TypedValue{Value: &gnmi.TypedValue_JsonIetfVal{JsonIetfVal: codec.Encode(n)}}
}

// Scalar returns a leaf or leaf-list as a scalar, the way devices stream them.
// Any other node, and a value that a scalar would change, goes as JSON_IETF.
func Scalar(n tree.Node) *gnmi.TypedValue {
	if n.Kind() != tree.Leaf && n.Kind() != tree.LeafList || n.Schema().Kind == schema.AnyData {
		return Value(n)
	}
	var items []*gnmi.TypedValue
	for _, value := range n.Values() {
		item := scalar(n.Schema().Type(), value)
		if item == nil {
			return Value(n)
		}
		items = append(items, item)
	}
	if n.Kind() == tree.Leaf {
		return items[0]
	}
	return &gnmi.TypedValue{Value: &gnmi.TypedValue_LeaflistVal{LeaflistVal: &gnmi.ScalarArray{Element: items}}}
}

// scalar returns nil if no scalar holds the value.
func scalar(t *schema.Type, value string) *gnmi.TypedValue {
	switch t.KindOf(value) {
	case schema.Int8, schema.Int16, schema.Int32, schema.Int64:
		if i, err := strconv.ParseInt(value, 10, 64); err == nil {
			return &gnmi.TypedValue{Value: &gnmi.TypedValue_IntVal{IntVal: i}}
		}
	case schema.Uint8, schema.Uint16, schema.Uint32, schema.Uint64:
		if u, err := strconv.ParseUint(value, 10, 64); err == nil {
			return &gnmi.TypedValue{Value: &gnmi.TypedValue_UintVal{UintVal: u}}
		}
	case schema.Boolean:
		return &gnmi.TypedValue{Value: &gnmi.TypedValue_BoolVal{BoolVal: value == "true"}}
	case schema.Empty:
		if !trueMeansEmpty(t) {
			return nil
		}
		return &gnmi.TypedValue{Value: &gnmi.TypedValue_BoolVal{BoolVal: true}}
	case schema.Binary:
		if b, err := base64.StdEncoding.DecodeString(value); err == nil {
			return &gnmi.TypedValue{Value: &gnmi.TypedValue_BytesVal{BytesVal: b}}
		}
	case schema.Decimal64:
		return double(t, value)
	}
	if !utf8.ValidString(value) {
		return nil
	}
	return &gnmi.TypedValue{Value: &gnmi.TypedValue_StringVal{StringVal: value}}
}

// double returns nil unless the value comes back unchanged from a double.
func double(t *schema.Type, value string) *gnmi.TypedValue {
	f, err := strconv.ParseFloat(value, 64)
	if err != nil || t.Canonical(rounded(t, strconv.FormatFloat(f, 'f', -1, 64)), schema.Number) != value {
		return nil
	}
	return &gnmi.TypedValue{Value: &gnmi.TypedValue_DoubleVal{DoubleVal: f}}
}

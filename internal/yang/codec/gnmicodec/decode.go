package gnmicodec

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/openconfig/gnmi/proto/gnmi"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// DecodeRunning is codec.DecodeRunning for a JSON, JSON_IETF or scalar value.
// A fraction is rounded to the digits that its type has.
func DecodeRunning(root *schema.Node, p path.Path, v *gnmi.TypedValue) (tree.Node, []codec.Unknown, error) {
	data, err := asJSON(p, v)
	if err != nil {
		return tree.Node{}, nil, path.Errorf(p, path.RuleType, "%v", err)
	}
	return codec.DecodeRunning(root, p, data)
}

// DecodeIntent is codec.DecodeIntent for the values that DecodeRunning reads.
func DecodeIntent(root *schema.Node, p path.Path, v *gnmi.TypedValue) (tree.Node, []*path.Error) {
	data, err := asJSON(p, v)
	if err != nil {
		return tree.Node{}, []*path.Error{path.Errorf(p, path.RuleType, "%v", err)}
	}
	return codec.DecodeIntent(root, p, data)
}

// asJSON writes scalars as JSON, so that one set of rules reads every encoding.
func asJSON(p path.Path, v *gnmi.TypedValue) ([]byte, error) {
	switch v := v.GetValue().(type) {
	case nil:
		return nil, errors.New("the update has no value")
	case *gnmi.TypedValue_JsonIetfVal:
		return v.JsonIetfVal, nil
	case *gnmi.TypedValue_JsonVal:
		return v.JsonVal, nil
	}
	s := p.Last().Node
	if s == nil || s.Kind != schema.Leaf && s.Kind != schema.LeafList {
		return nil, fmt.Errorf("this is not a leaf, so it takes JSON or JSON_IETF, not %s", fieldName(v))
	}
	list, ok := v.GetValue().(*gnmi.TypedValue_LeaflistVal)
	if !ok {
		return appendScalar(nil, s.Type(), v)
	}
	out := []byte{'['}
	for i, item := range list.LeaflistVal.GetElement() {
		if i > 0 {
			out = append(out, ',')
		}
		var err error
		if out, err = appendScalar(out, s.Type(), item); err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

//nolint:staticcheck // devices still send the deprecated float_val and decimal_val
func appendScalar(out []byte, t *schema.Type, value *gnmi.TypedValue) ([]byte, error) {
	switch v := value.GetValue().(type) {
	case *gnmi.TypedValue_StringVal:
		return jsontext.AppendQuote(out, v.StringVal)
	case *gnmi.TypedValue_AsciiVal:
		return jsontext.AppendQuote(out, v.AsciiVal)
	case *gnmi.TypedValue_BytesVal:
		return jsontext.AppendQuote(out, base64.StdEncoding.EncodeToString(v.BytesVal))
	case *gnmi.TypedValue_IntVal:
		return strconv.AppendInt(out, v.IntVal, 10), nil
	case *gnmi.TypedValue_UintVal:
		return strconv.AppendUint(out, v.UintVal, 10), nil
	case *gnmi.TypedValue_BoolVal:
		if v.BoolVal && trueMeansEmpty(t) {
			return append(out, "[null]"...), nil
		}
		return strconv.AppendBool(out, v.BoolVal), nil
	case *gnmi.TypedValue_DoubleVal:
		return append(out, rounded(t, strconv.FormatFloat(v.DoubleVal, 'f', -1, 64))...), nil
	case *gnmi.TypedValue_FloatVal:
		return append(out, rounded(t, strconv.FormatFloat(float64(v.FloatVal), 'f', -1, 32))...), nil
	case *gnmi.TypedValue_DecimalVal:
		precision := v.DecimalVal.GetPrecision()
		if precision > maxFractionDigits {
			return nil, fmt.Errorf("decimal_val has %d fraction digits, but the most is %d", precision, maxFractionDigits)
		}
		exact, _ := new(big.Rat).SetString(fmt.Sprintf("%de-%d", v.DecimalVal.GetDigits(), precision))
		return append(out, rounded(t, exact.FloatString(int(precision)))...), nil
	default:
		return nil, fmt.Errorf("%s is not a scalar that can be read", fieldName(value))
	}
}

// maxFractionDigits is the most that a decimal64 has.
const maxFractionDigits = 18

// rounded returns JSON for a number in decimal notation, with no more fraction
// digits than the decimal64 that t is or has among its members.
func rounded(t *schema.Type, number string) string {
	exact, ok := new(big.Rat).SetString(number)
	if !ok {
		return `"` + number + `"` // NaN or an infinity, which no type holds
	}
	if exact.IsInt() {
		return exact.FloatString(0)
	}
	_, fraction, _ := strings.Cut(number, ".")
	if t.Kind == schema.Decimal64 {
		return exact.FloatString(min(len(fraction), t.FractionDigits))
	}
	for digits := min(len(fraction), maxFractionDigits); t.Kind == schema.Union && digits > 0; digits-- {
		text := exact.FloatString(digits)
		if value, err := t.Parse(text, schema.Number); err == nil && t.KindOf(value) == schema.Decimal64 {
			return text
		}
	}
	return number
}

func trueMeansEmpty(t *schema.Type) bool {
	return t.KindOf("") == schema.Empty && t.KindOf("true") != schema.Boolean
}

// fieldName returns the name of the field that v has set.
func fieldName(v *gnmi.TypedValue) string {
	if v.GetValue() == nil {
		return "an empty value"
	}
	m := v.ProtoReflect()
	return string(m.WhichOneof(m.Descriptor().Oneofs().ByName("value")).Name())
}

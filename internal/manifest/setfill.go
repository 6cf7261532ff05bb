package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// A filler fills in one Target's variables. It works on what is parsed already,
// so no value can become syntax, and it never looks into what it has filled in.
// With no inputs it only checks the form.
type filler struct {
	target string
	in     *Inputs
	used   Inputs
	room   int // how many more bytes it may make
}

// spend is called before the bytes are made, since one large variable may be used many times.
func (f *filler) spend(size int) error {
	if f.room -= size; f.room < 0 && f.in != nil {
		return fmt.Errorf("the Config would be over the limit of %d MiB; split the ConfigSet", MaxContentSize>>20)
	}
	return nil
}

func (f *filler) item(in v1alpha1.TemplateItem) (out v1alpha1.ConfigItem, err error) {
	if out.Path, err = f.path(in.Path); err != nil {
		return out, at(err, "path")
	}
	switch out.Operation = in.Operation; {
	case !slices.Contains([]v1alpha1.Operation{"", v1alpha1.OperationMerge, v1alpha1.OperationReplace}, in.Operation):
		return out, at(fmt.Errorf("%.70q is neither Merge nor Replace", in.Operation), "operation")
	case (in.Value == nil) == (in.ValueFrom == nil):
		return out, errors.New("give either value or valueFrom")
	case in.Value != nil:
		out.Value, err = f.value(in.Value.Raw)
		return out, at(err, "value")
	}
	out.ValueFrom, err = f.secret(in.ValueFrom.SecretKeyRef)
	return out, at(err, "valueFrom", "secretKeyRef")
}

func (f *filler) secret(ref v1alpha1.TemplateSecretKeyReference) (*v1alpha1.ValueSource, error) {
	name, err := f.text(ref.Name)
	switch {
	case err != nil:
		return nil, at(err, "name")
	case validation.IsDNS1123Subdomain(name) != nil:
		if f.in == nil {
			name = ref.Name
		}
		return nil, at(fmt.Errorf("a Secret cannot be called %.300q; its name takes small letters, digits, dots and dashes", name), "name")
	case validation.IsConfigMapKey(ref.Key) != nil:
		return nil, at(fmt.Errorf("a Secret cannot have the key %.300q", ref.Key), "key")
	}
	return &v1alpha1.ValueSource{SecretKeyRef: v1alpha1.SecretKeyReference{Reference: v1alpha1.Reference{Name: name}, Key: ref.Key}}, nil
}

var errMisplaced = errors.New("variables work in values, key values and Secret names, and not in the name of a node")

func (f *filler) path(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is missing")
	}
	elems, err := path.Split(text)
	if err != nil {
		return "", err
	}
	if !strings.Contains(text, opening) {
		return text, f.spend(len(text))
	}
	for _, elem := range elems {
		if strings.Contains(elem.Name, opening) {
			return "", errMisplaced
		}
		if err := f.keys(elem.Keys); err != nil {
			return "", err
		}
	}
	filled := path.Join(elems)
	if len(filled) > maxPathLength {
		return "", fmt.Errorf("it would be longer than %d bytes", maxPathLength)
	}
	return filled, f.spend(len(text))
}

func (f *filler) keys(keys []path.Key) error {
	for i, key := range keys {
		value, err := f.text(key.Value)
		switch {
		case err != nil:
			return err
		case strings.Contains(key.Name, opening):
			return errMisplaced
		case value == "*" && key.Value != "*":
			return fmt.Errorf("%s is *, which would match every entry", key.Value)
		}
		keys[i].Value = value
	}
	return nil
}

func (f *filler) value(raw []byte) (*v1alpha1.Value, error) {
	value, err := decodeExactly(raw)
	if err == nil {
		err = f.spend(len(raw))
	}
	if err == nil {
		value, err = f.walk(value, maxNesting)
	}
	if err == nil {
		raw, err = json.Marshal(value)
	}
	return &v1alpha1.Value{Raw: raw}, err
}

// decodeExactly keeps every digit of a number.
func decodeExactly(raw []byte) (value any, err error) {
	in := json.NewDecoder(bytes.NewReader(raw))
	in.UseNumber()
	if in.Decode(&value) != nil || value == nil {
		return nil, errors.New("it has no value")
	}
	return value, nil
}

func (f *filler) walk(value any, depth int) (_ any, err error) {
	if depth < 0 {
		return nil, fmt.Errorf("it is nested more than %d deep", maxNesting)
	}
	switch v := value.(type) {
	case string:
		return f.scalar(v)
	case []any:
		for i := range v {
			if v[i], err = f.walk(v[i], depth-1); err != nil {
				return nil, at(err, i)
			}
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if strings.Contains(name, opening) {
				return nil, at(errMisplaced, name)
			}
			if v[name], err = f.walk(v[name], depth-1); err != nil {
				return nil, at(err, name)
			}
		}
	}
	return value, nil
}

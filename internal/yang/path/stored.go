package path

import "github.com/plumb-net/plumb/internal/yang/schema"

// Qualified prints p for storage. Unlike String it names every module, so
// that its meaning does not depend on what else the schema holds.
func (p Path) Qualified() string { return string(p.appendQualified(make([]byte, 0, usualLength))) }

// Lookup returns what a table by qualified path has for p. For most paths it allocates nothing.
func Lookup[V any](table map[string]V, p Path) (value V, found bool) {
	if len(table) > 0 {
		value, found = table[string(p.appendQualified(make([]byte, 0, usualLength)))]
	}
	return value, found
}

func (p Path) appendQualified(b []byte) []byte {
	var module *schema.Module
	for _, s := range p {
		if b = append(b, '/'); s.Node.Module != module {
			module = s.Node.Module
			b = append(append(b, module.Name...), ':')
		}
		b = append(b, s.Node.Name...)
		for i, key := range s.Keys {
			b = appendKey(b, s.Node.Keys()[i].Name, key)
		}
	}
	return b
}

// ParsePrinted reads back what String or Qualified printed, whatever its keys hold.
func ParsePrinted(root *schema.Node, text string) (Path, error) {
	elems, err := Split(text)
	if err != nil {
		return nil, err
	}
	return ResolveRunning(root, elems)
}

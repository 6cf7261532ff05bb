package sim

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/plumb-net/plumb/internal/sim/element"
	"github.com/plumb-net/plumb/internal/yang/codec/xmlcodec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// The modes of RFC 6243.
const (
	explicit        = "explicit"
	trim            = "trim"
	reportAll       = "report-all"
	reportAllTagged = "report-all-tagged"
)

// defaultsModes returns those that the session supports, the basic one first.
func (s *netconfSession) defaultsModes() []string {
	switch {
	case s.device.flags().fillDefaults:
		return []string{reportAll, trim}
	case s.offers.TrimDefaults:
		return []string{trim, reportAll, reportAllTagged}
	}
	return []string{explicit, trim, reportAll, reportAllTagged}
}

func (s *netconfSession) getConfig(c *call) error {
	store, err := s.datastore(c, "source")
	if err != nil {
		return err
	}
	return s.read(c, store, nil)
}

// get adds to the running config the only state there is: what tells of the server itself.
func (s *netconfSession) get(c *call) error {
	if s.offers.NoMonitoring {
		return s.read(c, running, nil)
	}
	state, err := s.monitoring()
	if err == nil {
		state, err = filterBy(c.Child("filter"), newVocabulary(monitoringModel(), false), state)
	}
	if err != nil {
		return err
	}
	more, err := encodeXML(state)
	if err != nil {
		return err
	}
	return s.read(c, running, more)
}

// read answers with a datastore, followed by more.
func (s *netconfSession) read(c *call, store datastore, more []byte) error {
	if c.Child("with-defaults") != nil && s.offers.NoWithDefaults {
		return badElement("unknown-element", "with-defaults", "with-defaults is not supported")
	}
	mode, err := c.option("with-defaults", s.defaultsModes()...)
	if err != nil {
		return err
	}
	d := s.device
	d.mu.Lock()
	dr, inactive, secrets := d.draftOf(store), d.inactive, d.switches.secrets
	d.mu.Unlock()

	set := secrets.store(dr.config, dr.writes)
	config := set
	if mode == trim {
		config = withoutDefaults(set)
	} else if mode != explicit {
		config = withDefaults(d.schema.Root(), set)
	}
	if config, err = filterBy(c.Child("filter"), newVocabulary(d.schema, s.offers.NoNamespaces), secrets.show(config)); err != nil {
		return err
	}
	text, err := encodeXML(config)
	if err != nil {
		return err
	}
	if s.offers.NoNamespaces {
		text = namespaceDeclaration.ReplaceAll(text, nil)
	}
	c.data = slices.Concat([]byte("<data>"), text, more, []byte("</data>"))
	omitKeys := s.offers.OmitEmptyKeys && hasEmptyKey(config)
	if mode != reportAllTagged && len(inactive) == 0 && !omitKeys {
		return nil
	}
	c.data, err = annotate(c.data, config, func(p path.Path, n tree.Node, e *element.Element) {
		if keys := len(n.Schema().Keys()); omitKeys && keys > 0 {
			given := slices.DeleteFunc(slices.Clone(e.Children[:keys]), func(k *element.Element) bool { return k.Text == "" })
			e.Children = append(given, e.Children[keys:]...)
		}
		if slices.ContainsFunc(inactive, p.Equal) {
			markInactive(e, s.offers.NoNamespaces)
		}
		if mode == reportAllTagged && n.IsDefault() && (s.offers.TrimDefaults || !set.Get(p).Exists()) {
			e.Set(element.Name{Namespace: defaultNamespace, Prefix: "wd", Local: "default"}, "true")
		}
	})
	return err
}

// namespaceDeclaration cannot match in a value, whose quotes are escaped.
var namespaceDeclaration = regexp.MustCompile(` xmlns="[^"]*"`)

// encodeXML returns the top-level elements of a tree, which may be none.
func encodeXML(root tree.Node) ([]byte, error) {
	if root.Len() == 0 {
		return nil, nil
	}
	var b bytes.Buffer
	err := xmlcodec.Encode(&b, root)
	return b.Bytes(), err
}

func hasEmptyKey(n tree.Node) bool {
	if n.IsValue() {
		return n.Kind() == tree.Leaf && n.Value() == "" && n.Schema().IsKey()
	}
	for c := range n.All() {
		if hasEmptyKey(c) {
			return true
		}
	}
	return false
}

func withoutDefaults(n tree.Node) tree.Node {
	switch {
	case !n.Exists(), n.IsDefault():
		return tree.Node{}
	case n.IsValue():
		return n
	}
	return n.Map(withoutDefaults)
}

// annotate returns a data element that starts with config, after mark has seen
// each of its nodes together with the element that it became.
func annotate(data []byte, config tree.Node, mark func(path.Path, tree.Node, *element.Element)) ([]byte, error) {
	top, err := element.Parse(data)
	if err != nil {
		return nil, err
	}
	var walk func(p path.Path, n tree.Node, elements []*element.Element) []*element.Element
	walk = func(p path.Path, n tree.Node, elements []*element.Element) []*element.Element {
		for c := range n.All() {
			at := c.Under(p)
			if c.Kind() == tree.List {
				elements = walk(at, c, elements)
				continue
			}
			count := 1
			if c.Kind() == tree.LeafList {
				count = c.Len()
			} else if !c.IsValue() {
				walk(at, c, elements[0].Children)
			}
			for _, e := range elements[:count] {
				mark(at, c, e)
			}
			elements = elements[count:]
		}
		return elements
	}
	walk(nil, config, top.Children)
	return []byte(top.String()), nil
}

package intent

import (
	"errors"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// An Item is a value at a path, as a user wrote it.
type Item struct {
	Path    string
	Replace bool

	// Value is JSON or, if Secret is set, the text of a Secret or Placeholder.
	Value  []byte
	Secret bool

	// Feature names the feature that the item belongs to, if any. Such an item
	// overrides those that belong to none.
	Feature string
}

// Compile checks items against the schema and joins them. It returns every
// error that it finds. Constraints between nodes are not checked here: they
// hold for a device's whole config, not for a part.
func Compile(root *schema.Node, items []Item) (Content, []*path.Error) {
	var errs []*path.Error
	b := Builder{Root: root}
	for _, item := range items {
		_, bad := b.Add(item)
		errs = append(errs, bad...)
	}
	return b.Content(), errs
}

// A Builder is Compile one item at a time.
type Builder struct {
	Root    *schema.Node
	content Content // with the tree of the items that belong to no feature

	// features joins the other items, and parts holds each of them.
	features tree.Node
	parts    []part
}

type part struct {
	feature string
	tree    tree.Node
}

// Add adds an item and returns its path, or else what is wrong with it.
func (b *Builder) Add(item Item) (path.Path, []*path.Error) {
	p, piece, errs := compileItem(b.Root, item)
	if piece = fillTwins(nil, piece, &errs); len(errs) > 0 {
		return nil, errs
	}
	c := &b.content
	layer := &c.Tree
	if item.Feature != "" {
		layer = &b.features
	}
	if at, clashes := Clash(*layer, piece); clashes {
		return nil, []*path.Error{b.clashError(at, item.Feature, piece)}
	}
	if *layer = tree.Merge(*layer, piece); item.Feature != "" {
		b.parts = append(b.parts, part{item.Feature, piece})
	}
	if item.Replace {
		c.Replaces = append(c.Replaces, p)
	}
	if item.Secret && !p.Last().Node.Sensitive() {
		c.Secrets = append(c.Secrets, p)
	}
	return p, nil
}

func (b *Builder) clashError(at path.Path, feature string, piece tree.Node) *path.Error {
	for _, rival := range b.parts {
		if feature == "" || rival.feature == feature {
			continue
		}
		if at, clashes := Clash(rival.tree, piece); clashes {
			return path.Errorf(at, path.RuleDuplicate, "the features %s and %s disagree, and both are on; turn one off", rival.feature, feature)
		}
	}
	return path.Errorf(at, path.RuleDuplicate, "another item of this Config says otherwise")
}

// Content returns the items that have been added.
func (b *Builder) Content() Content {
	c := b.content
	c.Tree = tree.Merge(c.Tree, b.features).Pack()
	// A feature may have taken another case of a choice than the one with a secret.
	c.Secrets = slices.DeleteFunc(slices.Clone(c.Secrets), func(p path.Path) bool { return !c.Tree.Get(p).Exists() })
	c.Replaces = slices.SortedFunc(slices.Values(c.Replaces), func(p, q path.Path) int { return strings.Compare(p.Qualified(), q.Qualified()) })
	c.Replaces = slices.CompactFunc(c.Replaces, path.Path.Equal)
	c.Secrets = sensitiveLeaves(c.Secrets, nil, c.Tree)
	return c
}

// compileItem returns the item's path, and a root that holds just the item.
func compileItem(root *schema.Node, item Item) (path.Path, tree.Node, []*path.Error) {
	p, err := path.Parse(root, item.Path)
	if err != nil {
		bad := &path.Error{Path: item.Path, Rule: path.RuleSyntax, Message: err.Error()}
		errors.As(err, &bad)
		return nil, tree.Node{}, []*path.Error{bad}
	}
	var (
		value tree.Node
		errs  []*path.Error
	)
	if item.Secret {
		value, errs = secretLeaf(p, string(item.Value))
	} else {
		value, errs = codec.DecodeIntent(root, p, item.Value)
	}
	if len(errs) > 0 {
		return nil, tree.Node{}, errs
	}
	// An empty value still names the entries on its path.
	return p, skeleton(p).Set(p, value), nil
}

// skeleton returns a root with the entries and presence containers above p.
func skeleton(p path.Path) tree.Node {
	for p = p.Parent(); len(p) > 0; p = p.Parent() {
		switch s := p.Last(); {
		case s.Keys != nil:
			return tree.Node{}.Set(p, tree.BareEntry(s.Node, s.Keys))
		case s.Node.Presence:
			return tree.Node{}.Set(p, tree.NewContainer(s.Node, nil))
		}
	}
	return tree.Node{}
}

// Twins returns the paths, from the entry e, of the leaves that its keys
// refer to inside it, each with the value that it must have. OpenConfig keeps
// every key twice in this way, and a device wants both.
func Twins(e tree.Node) []tree.Change {
	if e.Kind() != tree.Entry {
		return nil
	}
	var twins []tree.Change
	for _, key := range e.Schema().Keys() {
		if p := twinPath(key); p != nil {
			twins = append(twins, tree.Change{Path: p, To: tree.NewLeaf(p.Last().Node, e.Child(key).Value())})
		}
	}
	return twins
}

func twinPath(key *schema.Node) path.Path {
	ref := key.Ref()
	if ref == nil || ref.Absolute || ref.Up != 1 || !ref.Target.Config || ref.Target.Kind != schema.Leaf || ref.Target.IsKey() {
		return nil
	}
	var p path.Path
	for _, s := range ref.Steps {
		if s.Node.Kind == schema.List {
			return nil
		}
		p = p.Child(s.Node)
	}
	return p
}

func fillTwins(p path.Path, n tree.Node, errs *[]*path.Error) tree.Node {
	for _, twin := range Twins(n) {
		switch given := n.Get(twin.Path); {
		case !given.Exists():
			n = n.Set(twin.Path, twin.To)
		case !tree.Equal(given, twin.To):
			*errs = append(*errs, path.Errorf(slices.Concat(p, twin.Path), path.RuleKey, "this differs from the entry's key"))
		}
	}
	return n.Map(func(c tree.Node) tree.Node {
		if c.Len() == 0 {
			return c
		}
		return fillTwins(c.Under(p), c, errs)
	})
}

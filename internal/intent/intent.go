// Package intent compiles what a Config asks of a device, and merges the
// intents of one device by priority.
//
// Everything here is immutable once made. Compiling costs the size of the
// Config, merging the size of all of them, and changing a merge the size of the
// intents that come and go. None of these looks at a device.
package intent

import (
	"cmp"
	"slices"
	"time"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// An Intent is what one Config asks of one device.
type Intent struct {
	Name     string
	Priority int32     // the lowest number wins
	Created  time.Time // among equals, the older wins
	Content
}

// Content is the config of an intent.
type Content struct {
	// Tree has one case of each choice at most.
	Tree tree.Node

	// Replaces holds the subtrees that the intent owns whole, sorted.
	Replaces []path.Path

	// Secrets holds the leaves that come from a Secret, or that the schema calls secret.
	Secrets []path.Path
}

// Equal reports whether c and other mean the same.
func (c Content) Equal(other Content) bool {
	return tree.Equal(c.Tree, other.Tree) && slices.EqualFunc(c.Replaces, other.Replaces, path.Path.Equal)
}

// Compare orders intents from the strongest to the weakest.
func Compare(a, b *Intent) int {
	return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
}

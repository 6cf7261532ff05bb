package deviation

import (
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/secret"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Everything about config that leaves plumb for an object, a log or a terminal
// passes through this file. Drift and Edit export no other way to their values.

// Print returns a path for people to see. A key that is a secret prints as a digest.
func Print(key ledger.Key, p path.Path) string {
	return p.Masked(func(value string) string { return "digest:" + string(sum(key, "key", value)) })
}

// Shown returns the drift's values as JSON. Each is nil if it is absent, or if the drift is sensitive.
func (dr *Drift) Shown() (intended, value []byte) {
	if dr.Sensitive {
		return nil, nil
	}
	return plain(dr.intended), plain(dr.value)
}

// Shown returns the edit's values as JSON. Each is nil if it is absent, or if the edit is sensitive.
func (e Edit) Shown() (from, to []byte) {
	if e.Sensitive {
		return nil, nil
	}
	c := e.change
	if c.Reorders() {
		c = outline(c)
	}
	return plain(c.From), plain(c.To)
}

func plain(n tree.Node) []byte {
	if !n.Exists() {
		return nil
	}
	return codec.EncodePlain(n)
}

// Scrubber returns a function that masks, in text from a device or a library, every
// secret that the Configs or the running config hold, and whatever looks like a hash.
func Scrubber(configs []Config, running tree.Node, more ...string) func(text string) string {
	for _, c := range configs {
		if more = append(more, c.Secrets...); c.Intent != nil {
			more = append(more, c.Intent.SecretTexts()...)
			more = appendSecrets(more, c.Intent.Tree)
		}
	}
	return secret.Scrubber(appendSecrets(more, running))
}

func appendSecrets(texts []string, n tree.Node) []string {
	if isSecret(n) {
		return append(texts, n.Values()...)
	}
	for c := range n.All() {
		texts = appendSecrets(texts, c)
	}
	return texts
}

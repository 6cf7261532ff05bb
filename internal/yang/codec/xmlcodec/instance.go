package xmlcodec

import (
	"strings"

	"github.com/plumb-net/plumb/internal/yang/codec/internal/instance"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

func (d *decoder) instance(text string) string {
	if !strings.HasPrefix(text, "/") {
		return text
	}
	return instance.Spelling{
		Module: func(prefix string) *schema.Module { return d.lookup(prefix).module },
		Name:   instance.JSONName,
		Key: func(t *schema.Type, value string) string {
			if prefix, _ := splitName(value); prefix != "" {
				if resolved := d.identity(t, value); t.KindOf(resolved) == schema.IdentityRef {
					return resolved
				}
			}
			return value
		},
	}.Apply(d.root, text)
}

func (e *encoder) instance(text string) string {
	return instance.Spelling{
		Module: e.root.ModuleNamed,
		Name: func(m, _ *schema.Module, name string) string {
			e.declare(m)
			return m.Name + ":" + name
		},
		Key: func(t *schema.Type, value string) string {
			e.declareIdentity(t, value)
			return value
		},
	}.Apply(e.root, text)
}

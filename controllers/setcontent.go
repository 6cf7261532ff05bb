package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
)

// A set's content is kept in a ControllerRevision, named for its digest, for as
// long as a Target has it or could be given it.

var errNoRevision = errors.New("cannot use the ControllerRevision")

// An ownContent is what one generation of a set holds itself, checked and named.
type ownContent struct {
	manifest.Content
	name  string
	fault error

	uid        types.UID
	generation int64
}

func (p *setPass) ownContent() ownContent {
	own := &p.notes.own
	if own.uid != p.set.UID || own.generation != p.set.Generation {
		c := manifest.SetContent(p.set)
		*own = ownContent{c, p.nameContent(c), c.Check(), p.set.UID, p.set.Generation}
	}
	p.notes.contents[own.name] = own.Content // It is swept while no Target has it.
	return *own
}

// nameContent returns the name under which loadContent has a content from now on.
func (p *setPass) nameContent(c manifest.Content) string {
	name := "plumb-" + p.key.Name + "-" + digestOf(c)
	p.notes.contents[name] = c
	return name
}

func (p *setPass) loadContent(ctx context.Context, name string) (manifest.Content, error) {
	if c, ok := p.notes.contents[name]; ok {
		return c, nil
	}
	var r appsv1.ControllerRevision
	found, err := find(ctx, p.live, client.ObjectKey{Namespace: p.key.Namespace, Name: name}, &r)
	if err != nil {
		return manifest.Content{}, err
	}
	if !found {
		return manifest.Content{}, fmt.Errorf("%w %s: it is gone", errNoRevision, name)
	}
	c, err := manifest.DecodeRevision(r.Data.Raw)
	if err != nil {
		return c, fmt.Errorf("%w %s: %w", errNoRevision, name, err)
	}
	p.notes.contents[name] = c
	return c, nil
}

func (p *setPass) listRevisions(ctx context.Context) error {
	if p.notes.revisions != nil {
		return nil
	}
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("ControllerRevisionList"))
	if err := p.live.List(ctx, &list, client.InNamespace(p.key.Namespace), client.MatchingLabels{v1alpha1.LabelSet: p.key.Name}); err != nil {
		return err
	}
	p.notes.revisions = map[string]bool{}
	for _, r := range list.Items {
		p.notes.revisions[r.Name] = true
	}
	return nil
}

// storeContent must come before any write that names the content.
func (p *setPass) storeContent(ctx context.Context, name string) error {
	if err := p.listRevisions(ctx); err != nil || p.notes.revisions[name] {
		return err
	}
	c, err := p.loadContent(ctx, name)
	if err != nil {
		return err
	}
	data, err := manifest.EncodeRevision(c)
	if err != nil {
		return err
	}
	r := &appsv1.ControllerRevision{ObjectMeta: p.ownMeta(name), Revision: p.ledger.Number, Data: runtime.RawExtension{Raw: data}}
	if err := client.IgnoreAlreadyExists(p.Create(ctx, r)); err != nil {
		return fmt.Errorf("ControllerRevision %s: %w", name, err)
	}
	p.notes.revisions[name] = true
	return nil
}

// contentsInUse returns nil if that is not known.
func (p *setPass) contentsInUse() map[string]bool {
	used := map[string]bool{p.ledger.Completed: true, p.ledger.Previous: true}
	for _, m := range p.members {
		if p.notes.origins[m.name].err != nil {
			return nil
		}
		used[m.origin.Content] = true
		_, _, before := p.turn(m)
		for _, r := range before {
			used[r.Content] = true
		}
	}
	for key := range p.renders {
		used[key.content] = true
	}
	return used
}

func (p *setPass) sweepRevisions(ctx context.Context, keep map[string]bool) error {
	if err := p.listRevisions(ctx); err != nil {
		return err
	}
	maps.DeleteFunc(p.notes.contents, func(name string, _ manifest.Content) bool { return !keep[name] })
	for name := range p.notes.revisions {
		if keep[name] {
			continue
		}
		delete(p.notes.revisions, name)
		if err := client.IgnoreNotFound(p.Delete(ctx, &appsv1.ControllerRevision{ObjectMeta: p.ownMeta(name)})); err != nil {
			p.notes.revisions = nil
			return err
		}
	}
	return nil
}

package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/spf13/cobra"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/offline"
	"github.com/plumb-net/plumb/internal/yamledit"
)

func (p *promotion) intoFile(cmd *cobra.Command, docs []manifest.Document) error {
	ctx := cmd.Context()
	doc, findErr := p.find(docs)
	if err := p.open(ctx); err != nil {
		return err
	}
	if set := p.config.Labels[v1alpha1.LabelSet]; set != "" {
		return fmt.Errorf("Config %s is made by ConfigSet %s, and has no file; use --as-config, or change the ConfigSet", p.name, set)
	}
	if findErr != nil {
		return findErr
	}
	spec := doc.Source.Field("spec")
	if target := p.config.Spec.TargetName; spec.Field("targetName").Value != target {
		return fmt.Errorf("%s: the Config that is applied is for Target %s, and this one is not", doc.Position(), target)
	}
	before, err := json.Marshal(doc.Object.Object)
	if err != nil {
		return err
	}
	reply, after, err := p.promote(ctx, before, spec.Field("config").Value, false)
	if err != nil {
		return err
	}
	var patch []yamledit.Op
	if err := json.Unmarshal([]byte(reply.Patch), &patch); err != nil {
		return err
	}
	if len(patch) == 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "%s says what the device has already. Apply it.\n", doc.File)
		return nil
	}
	if err := patchFile(doc, patch, after); err != nil {
		return err
	}
	for _, d := range reply.Promoted {
		fmt.Fprintln(cmd.OutOrStdout(), "promoted", offline.Printable(d.Path))
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Changed %s. Commit and apply it.\n", doc.File)
	return nil
}

// find returns the Config's document. As with apply, it may name a namespace that -n does not.
func (p *promotion) find(docs []manifest.Document) (manifest.Document, error) {
	docs = slices.DeleteFunc(slices.Clone(docs), func(doc manifest.Document) bool {
		return doc.Object.GroupVersionKind() != v1alpha1.GroupVersion.WithKind("Config") || doc.Object.GetName() != p.name
	})
	here := slices.DeleteFunc(slices.Clone(docs), func(doc manifest.Document) bool {
		return doc.Object.GetNamespace() != "" && doc.Object.GetNamespace() != p.namespace
	})
	switch {
	case len(here) == 1:
		return here[0], nil
	case len(here) > 1:
		return manifest.Document{}, fmt.Errorf("Config %s is at both %s and %s", p.name, here[0].Position(), here[1].Position())
	case len(docs) == 1 && !p.namespaceGiven:
		p.namespace = docs[0].Object.GetNamespace()
		return docs[0], nil
	default:
		return manifest.Document{}, fmt.Errorf("the files have no Config %s for namespace %s", p.name, p.namespace)
	}
}

// patchFile changes a document in its file, if the file then reads as before but for that document, which reads as want.
func patchFile(doc manifest.Document, patch []yamledit.Op, want []byte) error {
	old, err := os.ReadFile(doc.File)
	if err != nil {
		return err
	}
	docs, _ := manifest.Read([]string{"-"}, false, bytes.NewReader(old))
	i := slices.IndexFunc(docs, func(d manifest.Document) bool { return d.Line == doc.Line && reflect.DeepEqual(d.Object, doc.Object) })
	if i < 0 {
		return fmt.Errorf("%s changed meanwhile", doc.File)
	}
	edited, err := yamledit.Apply(old, yamledit.Object{Line: doc.Line, Kind: doc.Object.GetKind(), Name: doc.Object.GetName()}, patch)
	if at, ok := errors.AsType[*yamledit.Error](err); ok {
		return fmt.Errorf("%s:%d: %s", doc.File, at.Line, at.Message)
	} else if err != nil {
		return fmt.Errorf("%s: %w", doc.File, err)
	}
	docs[i].Object.Object = nil
	if err := kubejson.Unmarshal(want, &docs[i].Object.Object); err != nil {
		return err
	}
	got, _ := manifest.Read([]string{"-"}, false, bytes.NewReader(edited))
	if !slices.EqualFunc(got, docs, func(a, b manifest.Document) bool { return reflect.DeepEqual(a.Object, b.Object) }) {
		return fmt.Errorf("%s: the Config is written in a way that cannot be edited safely; change it by hand, from plumb diff", doc.Position())
	}
	return replaceFile(doc.File, edited)
}

// replaceFile lets a reader, or a crash, see the old content or the new. A link stays a link, and the mode stays.
func replaceFile(name string, data []byte) error {
	name, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is not a file that may be written", name)
	}
	f, err := os.CreateTemp(filepath.Dir(name), ".plumb-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Chmod(info.Mode().Perm()), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), name)
}

package controllers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// handOver gives the data server all of the Target's objects in one call, and takes its latest report.
func (p *pass) handOver(ctx context.Context) error {
	id, spec := dataserver.ID(p.key), p.target.Spec
	report, download := p.data.Report(id), spec.SchemaName == ""
	models, unlinked, err := p.schema(ctx, report)
	if err != nil || models == nil && unlinked == nil && !download {
		return err
	}
	in := &dataserver.Input{
		Target: manifest.Target(p.target), Save: spec.SaveConfig == nil || *spec.SaveConfig,
		Refresh: p.refresh(), LedgerSequence: p.ledgerTrace(), Unsaved: p.target.Status.StartupConfig == v1alpha1.StartupNotSaved,
	}
	if unlinked == nil {
		if err := p.readSecrets(ctx); err != nil {
			return err
		}
		in.Link, unlinked = p.link()
	}
	if models != nil {
		in.Skip, p.badSkip = manifest.Skip(models.Root(), p.target)
		if in.Link.Paths, err = manifest.SyncPaths(models.Root(), p.target); err != nil && unlinked == nil {
			unlinked = &state{stalled, v1alpha1.ReasonInvalidPath, err.Error()}
		}
	}
	if unlinked == nil {
		in.Link.Schema, in.Link.Download = models, download
	}
	if in.LedgerVersion, err = p.version(ctx, "Secret", client.ObjectKey{Namespace: p.key.Namespace, Name: headName(p.key.Name)}); err != nil {
		return err
	}
	if err := p.findGone(ctx, report); err != nil {
		return err
	}
	in.Configs = p.facts(models)

	// Each input brings a report and each report a pass, so only news is handed over.
	if !sameInput(p.notes.input, in) {
		p.notes.input = in
		p.data.Set(id, in)
	}
	if p.input, p.unlinked = p.notes.input, unlinked; report != nil && report.Input.Link.Equal(in.Link) {
		p.report = report
	}
	return nil
}

// restrain tells a loop of a new suspension or hold at once, since the rest of
// the pass may fail. It lifts neither: the Configs that the loop has may be old.
func (r *targetReconciler) restrain(key client.ObjectKey, t *v1alpha1.Target) {
	n := r.notesOn(key, t)
	if n.input == nil {
		return
	}
	in, now := *n.input, manifest.Target(t)
	if in.Target.Suspended = in.Target.Suspended || now.Suspended; now.HoldUntil.After(in.Target.HoldUntil) {
		in.Target.HoldUntil = now.HoldUntil
	}
	if in.Target != n.input.Target {
		n.input = &in
		r.data.Set(dataserver.ID(key), n.input)
	}
}

// schema returns the Target's models or what is wrong, or neither while they are being compiled or downloaded.
func (p *pass) schema(ctx context.Context, report *dataserver.Report) (*schema.Schema, *state, error) {
	if p.target.Spec.SchemaName == "" {
		if report == nil {
			return nil, nil, nil
		}
		return report.Downloaded, nil, nil
	}
	key := client.ObjectKey{Namespace: p.key.Namespace, Name: p.target.Spec.SchemaName}
	if found, err := find(ctx, p, key, &v1alpha1.Schema{}); !found {
		return nil, &state{retrying, v1alpha1.ReasonSchemaNotFound, "there is no Schema " + key.Name}, err
	}
	switch loaded, tried := p.schemas.get(key); {
	case loaded.schema != nil:
		return loaded.schema, nil, nil
	case tried:
		return nil, &state{retrying, v1alpha1.ReasonSchemaNotReady, fmt.Sprintf("Schema %s: %s", key.Name, loaded.state.message)}, nil
	default:
		// A loop that went on would act on objects that are no longer current.
		p.data.Stop(dataserver.ID(p.key))
		p.notes.input = nil
		return nil, nil, nil
	}
}

func (p *pass) refresh() string {
	var b strings.Builder
	b.WriteString(p.target.Annotations[v1alpha1.AnnotationReconcile])
	for _, c := range p.configs {
		if request := c.Annotations[v1alpha1.AnnotationReconcile]; request != "" {
			b.WriteString("\x00" + c.Name + "=" + request)
		}
	}
	return b.String()
}

// ledgerTrace returns the highest sequence number that any object shows the ledger to have had.
func (p *pass) ledgerTrace() int64 {
	trace := p.target.Status.LedgerSequence
	for _, c := range p.configs {
		if c.Status.LastApplied != nil {
			trace = max(trace, 1)
		}
	}
	for _, d := range p.deviations {
		trace = max(trace, deviation.LedgerSequence(d.Annotations[v1alpha1.AnnotationRecorded]))
	}
	return trace
}

// findGone asks the API server about the Configs that the ledger has and the
// cache lacks. They were deleted past plumb's finalizer, or the cache is behind.
func (p *pass) findGone(ctx context.Context, report *dataserver.Report) error {
	maps.DeleteFunc(p.notes.gone, func(name string, _ bool) bool { return p.config(name) != nil })
	if report == nil || report.Plan == nil {
		return nil
	}
	for _, name := range report.Plan.Absent {
		if p.notes.gone[name] || p.config(name) != nil {
			continue
		}
		if absent, err := p.absent(ctx, name); err != nil {
			return err
		} else if absent {
			p.notes.gone[name] = true
		}
	}
	return nil
}

// absent reports whether the Target certainly has no Config of this name.
func (p *pass) absent(ctx context.Context, name string) (bool, error) {
	var c v1alpha1.Config
	found, err := find(ctx, p.live, client.ObjectKey{Namespace: p.key.Namespace, Name: name}, &c)
	return err == nil && (!found || c.Spec.TargetName != p.key.Name), err
}

// facts turns the Configs and their Deviations into what a decision takes.
// Without models, it is only what their deletion needs.
func (p *pass) facts(models *schema.Schema) []deviation.Config {
	compiled, stored := map[types.UID]compiledConfig{}, map[types.UID]*deviation.Stored{}
	var facts []deviation.Config
	for _, c := range p.configs {
		fact := deviation.Config{Name: c.Name, UID: string(c.UID), Generation: c.Generation, Deleting: c.DeletionTimestamp != nil}
		fact.Retry, fact.Policy.Deletion = manifest.Retry(c.Annotations), manifest.Deletion(c)
		if models != nil {
			co := p.notes.compiled[c.UID]
			if secrets := p.secretVersions(c); co.generation != c.Generation || co.schema != models || co.secrets != secrets {
				co = compiledConfig{manifest.Compile(models.Root(), c, p.secretValue), c.Generation, models, secrets, p.earlySecret(c)}
			}
			compiled[c.UID], fact.Policy = co, co.Policy(c, manifest.Mode(c, p.target, p.revertive))
			if co.fault() == nil {
				fact.Intent = co.Intent
			} else {
				fact.Secrets = co.Partial.SecretTexts()
			}
		}
		// Once plumb has let go of a Config, another's finalizer does not bring it back.
		if fact.Deleting && !slices.Contains(c.Finalizers, v1alpha1.FinalizerRelease) {
			fact.Deleting, fact.Gone = false, true
		}
		if d := p.deviations[c.Name]; d != nil {
			fact.Deviation = p.stored(d)
			stored[d.UID] = fact.Deviation
		}
		facts = append(facts, fact)
	}
	for name := range p.notes.gone {
		facts = append(facts, deviation.Config{Name: name, Gone: true})
	}
	slices.SortFunc(facts, func(a, b deviation.Config) int { return strings.Compare(a.Name, b.Name) })
	p.notes.compiled, p.notes.stored = compiled, stored
	return facts
}

// stored returns the same pointer for as long as the Deviation says the same.
func (p *pass) stored(d *v1alpha1.Deviation) *deviation.Stored {
	s := p.notes.stored[d.UID]
	if s == nil || s.Generation != d.Generation || s.Recorded != manifest.Recorded(d) || s.Deleted != (d.DeletionTimestamp != nil) {
		return manifest.Stored(d)
	}
	return s
}

func sameInput(a, b *dataserver.Input) bool {
	return a != nil && a.Link.Equal(b.Link) && a.Target == b.Target && a.Save == b.Save && a.Refresh == b.Refresh &&
		a.LedgerSequence == b.LedgerSequence && a.LedgerVersion == b.LedgerVersion && slices.EqualFunc(a.Skip, b.Skip, path.Pattern.Equal) &&
		slices.EqualFunc(a.Configs, b.Configs, func(x, y deviation.Config) bool {
			// The rest of the policy follows from the generation and the schema.
			return x.Name == y.Name && x.UID == y.UID && x.Generation == y.Generation && x.Intent == y.Intent && slices.Equal(x.Secrets, y.Secrets) &&
				x.Policy.Default == y.Policy.Default && x.Deleting == y.Deleting && x.Gone == y.Gone && x.Deviation == y.Deviation
		})
}

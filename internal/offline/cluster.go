package offline

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// A Cluster is what an operator knows of one namespace. It takes the place of
// the saved configs, and of the guess at what has been applied.
type Cluster struct {
	Targets   []v1alpha1.Target
	Configs   []v1alpha1.Config
	Revertive bool

	// Facts returns those of a Target's latest decision, or why there are none.
	Facts func(target string) (Latest, error)
}

// Latest is what a device's latest decision rested on.
type Latest struct {
	deviation.Facts

	// Overruled names the Configs whose Deviation has a rejection, an edit or
	// an expiry that waits. A plan on blind facts cannot see those.
	Overruled []string
}

// ErrNotServed is the error of Facts for a Target that is not this operator's.
var ErrNotServed = errors.New("not served here")

// A clusterPlan is the work on one request to a data server.
type clusterPlan struct {
	*session
	Cluster
	namespace string
	resumed   bool // nothing counts as suspended
	files     *objects
	reply     *api.PlanResponse

	applied map[string][]*config        // the cluster's Configs, by Target
	stored  map[string]*v1alpha1.Target // the cluster's Targets, by name
}

// PlanOnCluster is Plan as a data server answers it. It opens no file. Its
// error is about the request, or is that of the context.
func PlanOnCluster(ctx context.Context, req *api.PlanRequest, cluster Cluster) (*api.PlanResponse, error) {
	p := &clusterPlan{
		session: &session{report: &Report{Changes: []Change{}}}, Cluster: cluster,
		namespace: req.Namespace, resumed: req.Resumed, reply: &api.PlanResponse{}, applied: map[string][]*config{},
		stored: make(map[string]*v1alpha1.Target, len(cluster.Targets)),
	}
	for i := range cluster.Targets {
		p.stored[cluster.Targets[i].Name] = &cluster.Targets[i]
	}
	rand.Read(p.key[:])
	fallback := cmp.Or(req.DefaultNamespace, req.Namespace)
	now, err := p.parse(req.Files, fallback)
	before, baseErr := p.parse(req.Base, fallback)
	if err := errors.Join(err, baseErr); err != nil {
		return nil, err
	}
	p.files, p.base = gather(now, p.namespace, p.report), gather(before, p.namespace, &Report{})
	if p.base.incomplete {
		// What is not read would not be let go, and the plan would hide that.
		p.report.Errors = append(p.report.Errors, p.base.report.Errors...)
	}
	p.joinConfigs()
	for _, d := range p.files.devices {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p.planDevice(d)
	}
	p.files.noteSuspendedSets()
	p.files.noteAside()
	p.report.refused()
	return p.report.sorted().fill(p.reply), nil
}

// parse returns the objects of the namespace, without its Secrets.
func (p *clusterPlan) parse(files []*api.File, fallback string) (contents, error) {
	docs, faults, err := manifest.Parse(each(files, func(f *api.File) manifest.File { return manifest.File{Name: f.Name, Text: f.Content} })...)
	docs = slices.DeleteFunc(docs, func(doc manifest.Document) bool {
		return !isPlanned(doc) || cmp.Or(manifest.Namespace(doc), fallback) != p.namespace
	})
	return contents{docs: docs, faults: faults, cluster: &p.Cluster}, err
}

func isPlanned(doc manifest.Document) bool { return isOurs(doc) || manifest.IsSDC(doc) }

// selectFrom lets ConfigSets select the cluster's Targets, where the files have no newer version.
func (o *objects) selectFrom(cluster *Cluster) {
	o.onCluster = true
	given := map[string]bool{}
	for _, t := range o.selectable {
		given[t.Name] = true
	}
	for _, t := range cluster.Targets {
		if !given[t.Name] && t.DeletionTimestamp == nil {
			o.selectable = append(o.selectable, t)
		}
	}
}

// joinConfigs holds the files' Configs against the cluster's, and adds the
// devices that the files bear on without having a Config for them.
func (p *clusterPlan) joinConfigs() {
	touched := map[string]bool{}
	for at := range p.files.targets {
		touched[at.name] = true
	}
	for _, object := range p.Configs {
		old := &config{Config: object, doc: clusterDocument(object.Name), standing: true}
		c, target := p.files.configs[ref{p.namespace, old.Name}], old.Spec.TargetName
		switch {
		case c == nil:
			old.standing = !p.deletes(old)
			touched[target] = touched[target] || !old.standing
		case c.set != nil && old.Labels[v1alpha1.LabelSet] != c.set.Name:
			p.report.fail(c.doc, c.doc.Source.At("metadata", "name").Line, "metadata.name", path.RuleDuplicate,
				fmt.Sprintf("the cluster's Config %s has the name that this ConfigSet would use, and is never overwritten; rename one", old.Name))
		case c.Spec.TargetName != "" && c.Spec.TargetName != target:
			p.failMoved(c, target)
		}
		p.applied[target] = append(p.applied[target], old)
	}
	var more []*device
	for _, name := range slices.Sorted(maps.Keys(touched)) {
		if at := (ref{p.namespace, name}); touched[name] && p.files.device(at) == nil {
			more = append(more, &device{ref: at, targetObject: p.files.targets[at]})
		}
	}
	p.files.addDevices(more)
}

// deletes reports whether a Config of the cluster's that the files lack would go.
func (p *clusterPlan) deletes(c *config) bool {
	at, setAt := ref{p.namespace, c.Name}, ref{p.namespace, c.Labels[v1alpha1.LabelSet]}
	if set := p.files.sets[setAt]; set != nil {
		return set.selector != nil && p.files.unrendered[at] == nil
	}
	return p.base.sets[setAt] != nil || p.base.configs[at] != nil
}

// clusterDocument stands in for the file of a Config that only the cluster has.
func clusterDocument(name string) manifest.Document {
	object := &unstructured.Unstructured{}
	object.SetKind("Config")
	object.SetName(name)
	return manifest.Document{File: "the cluster's Config " + name, Object: object}
}

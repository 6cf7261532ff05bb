package offline

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A ref names an object of a known kind.
type ref struct{ namespace, name string }

func (r ref) compare(other ref) int {
	return cmp.Or(cmp.Compare(r.namespace, other.namespace), cmp.Compare(r.name, other.name))
}

// objects is what a set of files holds.
type objects struct {
	report    *Report
	namespace string // of the objects that name none

	devices    []*device // those that have Configs, in order
	configs    map[ref]*config
	configsOf  map[ref][]*config // by Target, with those that a plan takes from its device
	targets    map[ref]targetObject
	selectable []v1alpha1.Target
	canSelect  map[ref]bool // the names of those
	schemas    map[ref]manifest.Document
	secrets    map[ref]manifest.Document

	sets       map[ref]*configSet
	hasSets    bool                // plumb's or SDC's
	warnings   map[string][]string // of rendering, each with its Targets
	unrendered map[ref]*configSet  // by the Configs that they would give
	lacking    map[ref]bool        // the Targets that may lack such a Config

	// aside holds the mistakes in Schemas and, if no ConfigSet reads them, in
	// Targets. They leave the meaning of the Configs clear.
	aside Report

	// onCluster says that the objects are planned on a cluster, where no Secret is read.
	onCluster bool

	// empty says that the files hold no object of any kind.
	empty bool

	// incomplete says that an object could not be read, so that any device may lack a Config.
	incomplete bool
}

type targetObject struct {
	v1alpha1.Target
	doc manifest.Document
}

// A device is a Target that Configs name, whether or not the files hold it.
type device struct {
	ref
	label string // its name, with its namespace if another has that name
	targetObject
	configs []*config // by name

	// These are set by compile.
	root *schema.Node
	skip []path.Pattern
}

func (d *device) standsIn() bool { return manifest.IsStandIn(d.name) }

// gather sorts out documents, and reports what the API server would refuse in them.
func gather(in contents, namespace string, report *Report) *objects {
	o := &objects{
		report: report, namespace: namespace, empty: len(in.docs)+len(in.faults) == 0, configs: map[ref]*config{},
		targets: map[ref]targetObject{}, schemas: map[ref]manifest.Document{}, secrets: map[ref]manifest.Document{},
		sets: map[ref]*configSet{}, hasSets: slices.ContainsFunc(in.docs, isSet),
		warnings: map[string][]string{}, unrendered: map[ref]*configSet{}, lacking: map[ref]bool{},
		configsOf: map[ref][]*config{}, canSelect: map[ref]bool{},
	}
	for _, f := range in.faults {
		rule := path.RuleDuplicate
		if !f.Duplicate {
			rule, o.incomplete = path.RuleSyntax, true
		}
		report.fail(manifest.Document{File: f.File}, f.Line, "", rule, f.Message)
	}
	if o.findSelectable(in.docs); in.cluster != nil {
		o.selectFrom(in.cluster)
	}
	for i := range o.selectable {
		o.canSelect[o.ref(&o.selectable[i])] = true
	}
	for _, doc := range in.docs {
		o.add(doc)
	}
	o.renderSets()
	o.noteSets()
	o.group()
	return o
}

func (o *objects) ref(of metav1.Object) ref {
	return ref{cmp.Or(of.GetNamespace(), o.namespace), of.GetName()}
}

// findSelectable finds the Targets for ConfigSets, if there are any.
func (o *objects) findSelectable(docs []manifest.Document) {
	if !o.hasSets {
		return
	}
	for _, doc := range docs {
		if _, err := manifest.SelectableTargets([]manifest.Document{doc}); err != nil && !isOurs(doc) {
			o.report.fail(doc, doc.Line, "metadata", path.RuleType, strings.TrimPrefix(err.Error(), doc.Position()+": "))
		}
	}
	o.selectable, _ = manifest.SelectableTargets(docs) // Each error is reported, here or by admit.
}

func (o *objects) add(doc manifest.Document) {
	switch kind := doc.Object.GroupVersionKind(); {
	case manifest.IsSDC(doc):
		o.addSDC(doc)
	case kind.Group == "" && kind.Kind == "Secret":
		if first := o.secrets[o.ref(doc.Object)]; isFirst(o.report, first, doc) {
			o.secrets[o.ref(doc.Object)] = doc
		}
	case !isOurs(doc):
	case !knownKind(o.report, doc):
		o.incomplete = true
	case kind.Kind == "Config":
		c := &config{doc: doc}
		admit(o.report, doc, &c.Config)
		o.addConfig(c)
	case kind.Kind == "ConfigSet":
		o.addSet(doc)
	case kind.Kind == "Target":
		t, mistakes := targetObject{doc: doc}, &o.aside
		if o.hasSets {
			mistakes = o.report
		}
		if admit(mistakes, doc, &t.Target); isFirst(o.report, o.targets[o.ref(&t)].doc, doc) {
			o.targets[o.ref(&t)] = t
		}
	case kind.Kind == "Schema":
		if admit(&o.aside, doc, &v1alpha1.Schema{}); isFirst(o.report, o.schemas[o.ref(doc.Object)], doc) {
			o.schemas[o.ref(doc.Object)] = doc
		}
	}
}

// isFirst reports whether no object came before doc under its name. One that
// did and differs is an error, since the order of applying would decide.
func isFirst(report *Report, first, doc manifest.Document) bool {
	if first.Object == nil {
		return true
	}
	if name := doc.Object.GetName(); name != "" && !reflect.DeepEqual(first.Source.Value, doc.Source.Value) {
		report.fail(doc, doc.Source.Field("metadata").Field("name").Line, "metadata.name", path.RuleDuplicate,
			fmt.Sprintf("the %s %s is also at %s; rename one, or leave it out", doc.Object.GetKind(), name, first.Position()))
	}
	return false
}

func (o *objects) addSDC(doc manifest.Document) {
	configs, lost, err := manifest.FromSDC(doc, o.selectable)
	if err != nil {
		o.incomplete = true
		o.report.fail(doc, doc.Line, "", path.RuleSyntax, err.Error())
	}
	// A stand-in has no device, and so on a cluster no models to be checked against.
	if o.onCluster && isSet(doc) && len(configs) == 1 && manifest.IsStandIn(configs[0].Spec.TargetName) {
		o.report.note("%s selects no Target in namespace %s, so it is left out", subject(doc), o.namespace)
		return
	}
	for _, text := range lost {
		// The rest matters only to a copy that is kept.
		if !strings.HasPrefix(text, "metadata.") {
			o.report.note("%s: %s", subject(doc), text)
		}
	}
	for _, c := range configs {
		o.addConfig(&config{Config: c, doc: doc})
	}
}

func (o *objects) addConfig(c *config) {
	key := o.ref(c)
	if c.Name == "" {
		// It has been refused, and its content is still worth a check.
		key.name = c.doc.Position()
	}
	if first := o.configs[key]; first == nil || isFirst(o.report, first.doc, c.doc) {
		c.Namespace, c.Name = key.namespace, key.name
		o.configs[key] = c
	}
}

// group gives each Config to its device.
func (o *objects) group() {
	for _, key := range slices.SortedFunc(maps.Keys(o.configs), ref.compare) {
		c := o.configs[key]
		at := ref{c.Namespace, c.Spec.TargetName}
		o.configsOf[at] = append(o.configsOf[at], c)
		o.incomplete = o.incomplete || at.name == ""
	}
	var devices []*device
	for at, configs := range o.configsOf {
		devices = append(devices, &device{ref: at, targetObject: o.targets[at], configs: slices.Clone(configs)})
	}
	o.addDevices(devices)
	o.report.configs, o.report.sets = len(o.configs), len(o.sets)
}

func (o *objects) addDevices(more []*device) {
	o.devices = append(o.devices, more...)
	slices.SortFunc(o.devices, func(a, b *device) int { return a.compare(b.ref) })
	namesakes := map[string]int{}
	for _, d := range o.devices {
		namesakes[d.name]++
	}
	for _, d := range o.devices {
		if d.label = d.name; namesakes[d.name] > 1 {
			d.label = d.namespace + "/" + d.name
		}
	}
}

func (o *objects) device(at ref) *device {
	if i, found := slices.BinarySearchFunc(o.devices, at, (*device).compare); found {
		return o.devices[i]
	}
	return nil
}

// noteAside passes on the mistakes that do not stand in the way of an answer.
func (o *objects) noteAside() {
	for _, p := range o.aside.Errors {
		o.report.note("%s", p)
	}
}

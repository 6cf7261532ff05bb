package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/schemastore"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/validate"
)

// sourceRetry is how often a source that cannot be read is tried again.
const sourceRetry = 30 * time.Second

// A schemaReconciler compiles Schemas, and keeps the results for the Targets.
type schemaReconciler struct {
	cluster
	shard string // a named one leaves the status to the default shard
	root  string
	wake  func(target client.ObjectKey)
	cache schemastore.Cache
	git   mirrors

	mu     sync.Mutex
	loaded map[client.ObjectKey]loadedSchema
}

type loadedSchema struct {
	// from identifies all that the result depends on, but for the content of folders.
	from  string
	state state

	// schema is the last that compiled, so that a bad edit does not stop the devices.
	schema  *schema.Schema
	digest  string
	commits []v1alpha1.SchemaCommit
	skipped []string
}

func newSchemaReconciler(k cluster, root string, wake func(client.ObjectKey)) *schemaReconciler {
	return &schemaReconciler{cluster: k, root: root, wake: wake, loaded: map[client.ObjectKey]loadedSchema{}}
}

// get returns what there is of a Schema, and whether that is more than a first fetch under way.
func (r *schemaReconciler) get(key client.ObjectKey) (loadedSchema, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l, ok := r.loaded[key]
	return l, ok && (l.schema != nil || l.state.kind != working)
}

func (r *schemaReconciler) put(ctx context.Context, key client.ObjectKey, l *loadedSchema) {
	r.mu.Lock()
	if delete(r.loaded, key); l != nil {
		r.loaded[key] = *l
	}
	r.mu.Unlock()
	for _, target := range r.targetsBy(ctx, bySchema, key) {
		r.wake(target.NamespacedName)
	}
}

func (r *schemaReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var s v1alpha1.Schema
	if found, err := find(ctx, r, req.NamespacedName, &s); !found || !r.needed(ctx, req.NamespacedName) {
		if err == nil {
			r.git.keep(req.NamespacedName, nil)
			r.put(ctx, req.NamespacedName, nil)
		}
		return reconcile.Result{}, err
	}
	fetched, err := r.fetch(ctx, &s)
	if err != nil {
		return reconcile.Result{}, err
	}
	from, err := r.fingerprint(ctx, &s, fetched)
	if err != nil {
		return reconcile.Result{}, err
	}
	l, _ := r.get(req.NamespacedName)
	if l.from != from || l.state.kind == retrying {
		if l, err = r.load(ctx, &s, fetched, l); err != nil {
			return reconcile.Result{}, err
		}
		l.from = from
		r.put(ctx, req.NamespacedName, &l)
	}
	var result reconcile.Result
	if l.state.kind == retrying {
		result.RequeueAfter = sourceRetry
	}
	if r.shard != "" {
		return result, nil
	}
	return finish(result, setStatus(ctx, r.cluster, &s, &s.Status, schemaStatus(&s, l)))
}

func (r *schemaReconciler) fingerprint(ctx context.Context, s *v1alpha1.Schema, fetched fetches) (string, error) {
	from := fmt.Sprintf("%s %d %q %v %q %q", s.UID, s.Generation, s.Annotations[v1alpha1.AnnotationReconcile],
		fetched.obstacle(), fetched.commits(), fetched.caveats())
	for _, name := range configMapsOf(s) {
		version, err := r.version(ctx, "ConfigMap", client.ObjectKey{Namespace: s.Namespace, Name: name})
		if err != nil {
			return "", err
		}
		from += " " + version
	}
	return from, nil
}

// A sourceError is a fault of a source, as opposed to one of the API server.
type sourceError struct{ error }

func (r *schemaReconciler) load(ctx context.Context, s *v1alpha1.Schema, fetched fetches, l loadedSchema) (loadedSchema, error) {
	if wait := fetched.obstacle(); wait != nil {
		l.state = *wait
		return l, nil
	}
	var files []schema.File
	for i, source := range s.Spec.Sources {
		more, err := r.read(ctx, s.Namespace, source, fetched.of(i))
		if _, ours := errors.AsType[sourceError](err); ours {
			l.state = state{retrying, v1alpha1.ReasonSourceNotFound, fmt.Sprintf("sources[%d]: %v", i, err)}
			return l, nil
		}
		if err != nil {
			return l, err
		}
		files = append(files, more...)
	}
	compiled, digest, err := r.cache.Compile(files, schema.Options{Features: s.Spec.YANGFeatures, Sensitive: s.Spec.Sensitive})
	if err != nil {
		l.state = state{stalled, v1alpha1.ReasonInvalidModels, err.Error()}
		return l, nil //nolint:nilerr // The status reports it, and a retry would not help.
	}
	if compiled != l.schema {
		l.skipped = validate.Skipped(compiled)
	}
	l.schema, l.digest, l.commits = compiled, digest, fetched.commits()
	l.state = state{ready, v1alpha1.ReasonLoaded, "the models are compiled" + fetched.caveats()}
	return l, nil
}

func (r *schemaReconciler) read(ctx context.Context, namespace string, source v1alpha1.SchemaSource, fetched schemastore.Revision) (files []schema.File, err error) {
	var place string
	switch {
	case source.Git != nil:
		place = source.Git.Path
		files, err = fetched.Files(source.Include, source.Exclude)
	case source.ConfigMap != nil:
		place = source.ConfigMap.Name
		var m corev1.ConfigMap
		if found, err := find(ctx, r.live, client.ObjectKey{Namespace: namespace, Name: place}, &m); err != nil {
			return nil, err
		} else if !found {
			return nil, sourceError{fmt.Errorf("there is no ConfigMap %s", place)}
		}
		data := map[string][]byte{}
		maps.Copy(data, m.BinaryData)
		for name, text := range m.Data {
			data[name] = []byte(text)
		}
		files, err = schemastore.ReadMap(data, source.Include, source.Exclude)
	case r.root == "":
		err = errors.New("a directory source needs the operator to be started with --schema-root")
	default:
		place = source.Directory.Path
		files, err = schemastore.ReadDir(r.root, place, source.Include, source.Exclude)
	}
	if err != nil {
		return nil, sourceError{err}
	}
	for i := range files {
		files[i].Name = path.Join(place, files[i].Name)
	}
	return files, nil
}

func schemaStatus(s *v1alpha1.Schema, l loadedSchema) v1alpha1.SchemaStatus {
	status := *s.Status.DeepCopy()
	setState(&status.Status, s.Generation, l.state)
	if l.state.kind != working {
		status.LastHandledReconcile = s.Annotations[v1alpha1.AnnotationReconcile]
	}
	status.Digest, status.Commits, status.Modules = l.digest, l.commits, 0
	status.Skipped, status.SkippedCount = nil, int32(len(l.skipped))
	for _, line := range l.skipped[:min(len(l.skipped), mostListed)] {
		status.Skipped = append(status.Skipped, oneLine(line, maxMessage))
	}
	if l.schema == nil {
		return status
	}
	for _, m := range l.schema.Modules() {
		if m.Implemented {
			status.Modules++
		}
	}
	return status
}

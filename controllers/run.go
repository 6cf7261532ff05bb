// Package controllers connects Kubernetes to the data server.
//
// One reconciler, keyed by Target, gathers that Target's objects, hands them
// over in one call, and turns the latest report into status, Deviations and
// Events. Another compiles Schemas, and a third gives ConfigSets' Targets their
// Configs. None decides anything about config, and none waits for a device.
package controllers

import (
	"context"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/lease"
	"github.com/plumb-net/plumb/internal/live"
)

// Options are the operator's settings.
type Options struct {
	// Revertive is the mode of the Configs for which nothing else sets one.
	Revertive bool

	// SchemaRoot is the folder that holds directory sources. If empty, there are none.
	SchemaRoot string

	// MetricsAddress is where Prometheus metrics are served. If empty, they are not.
	MetricsAddress string

	// Namespace, if set, is the only one that is served.
	Namespace string

	// Shard is the value of the label that the Targets to serve have. It needs an Election.
	Shard    string
	Election Election

	// HealthAddress is where the probes are served. If empty, they are not.
	HealthAddress string

	// API says where and to whom the data server's gRPC API is served.
	API live.Options

	Log *slog.Logger

	// Audit takes a line of JSON for each write and acceptance. It may be nil.
	Audit io.Writer

	lock  *lease.Lock // of the current term; nil if there is no election
	ready *readiness
	own   *ownServer
}

// +kubebuilder:rbac:groups=plumb.dev,resources=configs;targets,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=plumb.dev,resources=schemas,verbs=get;list;watch
// +kubebuilder:rbac:groups=plumb.dev,resources=deviations,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=plumb.dev,resources=configs/status;deviations/status;schemas/status;targets/status,verbs=update
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get,resourceNames=configs.plumb.dev;deviations.plumb.dev;schemas.plumb.dev;targets.plumb.dev

// operate runs the operator for one term. What it starts, it must be able to start again.
func operate(ctx context.Context, cfg *rest.Config, o Options) error {
	mgr, err := newManager(cfg, o)
	if err != nil {
		return err
	}
	brief, err := newBriefClient(mgr.GetClient(), mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	k := cluster{Client: brief, live: mgr.GetAPIReader(), events: mgr.GetEventRecorder("plumb")}
	var wake waker
	schemas := newSchemaReconciler(k, o.SchemaRoot, wake.wake)
	schemas.shard = o.Shard
	targets := newTargetReconciler(k, o, schemas, dial, wake.wake)
	defer targets.data.Close()
	defer schemas.git.stop()
	if err := targets.serveAPI(cfg, o); err != nil {
		return err
	}
	defer targets.api.Close()
	defer startCensus(targets, mgr.Elected())()
	if err := watch(ctx, mgr, targets, schemas, &wake); err != nil {
		return err
	}
	if o.Shard == "" {
		if err := watchSets(mgr, k, targets.audit, &rivals{shard: targets.shard, log: o.Log}); err != nil {
			return err
		}
	}
	if err := mgr.Add(o.ready); err != nil {
		return err
	}
	return runManager(ctx, mgr, targets, o)
}

func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, coordinationv1.AddToScheme, v1alpha1.AddToScheme)
	return scheme, builder.AddToScheme(scheme)
}

func newManager(cfg *rest.Config, o Options) (manager.Manager, error) {
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}
	cfg = rest.CopyConfig(cfg)
	cfg.QPS = -1 // The server has its own limits.
	metrics := metricsserver.Options{BindAddress: "0"}
	if o.MetricsAddress != "" {
		metrics.BindAddress = o.MetricsAddress
	}
	return manager.New(cfg, o.elect(cfg, manager.Options{
		Scheme:         scheme,
		Logger:         logr.FromSlogHandler(o.Log.Handler()).V(1),
		Metrics:        metrics,
		Cache:          o.cacheOptions(),
		MapperProvider: newMapper,
		Controller:     config.Controller{SkipNameValidation: new(true)},
	}))
}

// slim drops from a cached object what is not needed. The annotations of a
// Secret or a Config can hold all of its content, as kubectl last applied it.
func slim(object any) (any, error) {
	if m, ok := object.(metav1.Object); ok {
		m.SetManagedFields(nil)
	}
	if m, ok := object.(*metav1.PartialObjectMetadata); ok {
		m.Annotations = nil
	}
	if c, ok := object.(*v1alpha1.Config); ok {
		delete(c.Annotations, corev1.LastAppliedConfigAnnotation)
	}
	return object, nil
}

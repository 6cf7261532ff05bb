package controllers

import (
	"k8s.io/client-go/rest"

	"github.com/plumb-net/plumb/internal/live"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// serveAPI starts the gRPC API. It must come before the first pass, which publishes its address.
func (r *targetReconciler) serveAPI(cfg *rest.Config, o Options) (err error) {
	r.api, err = live.Start(o.API, cfg, live.Sources{Devices: r.data, Journal: &r.audit.journal, Log: o.Log, Objects: r.live, Revertive: o.Revertive})
	if err == nil {
		o.own.name.Store(serverName(r.api.Address, r.api.Key))
	}
	return err
}

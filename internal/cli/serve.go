package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/config"
	"github.com/plumb-net/plumb/controllers"
	"github.com/plumb-net/plumb/internal/controlplane"
	"github.com/plumb-net/plumb/internal/dashboard"
	"github.com/plumb-net/plumb/internal/live"
)

const revertiveUsage = "revert drift, where neither Config nor Target says; with =false, accept it"

const metricsUsage = "`address`, such as 127.0.0.1:8080, to serve Prometheus metrics on"

type serveFlags struct {
	kube       kubeFlags
	operator   controllers.Options
	dashboard  dashboard.Options
	standalone bool
	dir        string
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the operator",
		Long: `Run the operator until it is interrupted. It logs to stderr.
The audit log, one line of JSON for each write and acceptance, goes to stdout.

On a cluster, the replicas of a shard elect a leader with a Lease in the
namespace of their pod, or of the kubeconfig's context. The others stand by.

It finds its cluster as kubectl does, or else uses the one that it runs in. With
--standalone it needs none: it brings its own control plane, keeps every object
in the folder --dir, and writes a kubeconfig there.`,
		Example: `  plumb serve --schema-root /models
  plumb serve --standalone --dir /var/lib/plumb --revertive=false`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			f.operator.Log = startLogging(cmd.Context(), cmd.ErrOrStderr())
			f.operator.Audit = cmd.OutOrStdout()
			run := f.onCluster
			if f.standalone {
				run = f.alone
			}
			if err := run(cmd); cmd.Context().Err() == nil || !errors.Is(err, context.Canceled) {
				return err
			}
			return nil // Being told to stop is no failure, even while starting.
		},
	}
	f.kube.addClusterFlags(cmd)
	f.addReplicaFlags(cmd)
	f.addDashboardFlags(cmd)
	cmd.Flags().BoolVar(&f.operator.Revertive, "revertive", true, revertiveUsage)
	cmd.Flags().StringVar(&f.operator.SchemaRoot, "schema-root", "", "`folder` that holds the directory sources of Schemas")
	cmd.Flags().StringVar(&f.operator.MetricsAddress, "metrics-address", "", metricsUsage)
	cmd.Flags().StringVar(&f.operator.API.Address, "api-address", live.DefaultAddress, "`address` to serve the gRPC API on; port 0 is a free one")
	cmd.Flags().StringVar(&f.operator.API.Advertise, "api-advertise", "", "`host`, or host:port, at which clients reach the gRPC API (default where it listens)")
	cmd.Flags().StringVar(&f.operator.API.CertDir, "api-cert-dir", "", "`folder` with tls.crt and tls.key for the gRPC API (default a self-made certificate)")
	cmd.Flags().BoolVar(&f.standalone, "standalone", false, "bring a control plane, in place of using a cluster")
	cmd.Flags().StringVar(&f.dir, "dir", "", "`folder` for the state of --standalone")
	return cmd
}

func (f *serveFlags) check(cmd *cobra.Command) error {
	switch {
	case f.standalone != (f.dir != ""):
		return usageError(cmd, "give both --standalone and --dir, or neither")
	case f.dashboard.CertDir != "" && f.dashboard.Address == "":
		return usageError(cmd, "--dashboard-cert-dir needs --dashboard-address")
	case f.standalone && f.kube != kubeFlags{}:
		return usageError(cmd, "--standalone uses no cluster, so it takes no --kubeconfig or --context")
	}
	if root := f.operator.SchemaRoot; root != "" {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return fmt.Errorf("--schema-root %q is not a folder", root)
		}
	}
	return f.checkReplica(cmd)
}

func (f *serveFlags) onCluster(cmd *cobra.Command) error {
	c, err := f.kube.connect(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	api, err := f.kube.restConfig()
	if err != nil {
		return err
	}
	f.operator.Election.Namespace = c.namespace
	if err := controllers.Preflight(cmd.Context(), api, f.operator); err != nil {
		return err
	}
	f.operator.Log.Info("serving", "cluster", api.Host, "revertive", f.operator.Revertive)
	return f.operate(cmd.Context(), api)
}

func (f *serveFlags) alone(cmd *cobra.Command) error {
	dir, err := filepath.Abs(f.dir)
	if err != nil {
		return err
	}
	api, err := controlplane.Start(cmd.Context(), controlplane.Options{Dir: dir, CRDs: config.CRDs})
	if err != nil {
		return err
	}
	f.operator.API.Token = api.Config().BearerToken
	f.operator.Log.Info("serving", "kubeconfig", filepath.Join(dir, "kubeconfig"), "revertive", f.operator.Revertive)
	return errors.Join(f.operate(cmd.Context(), api.Config()), api.Close())
}

package cli

import (
	"context"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/plumb-net/plumb/controllers"
	"github.com/plumb-net/plumb/internal/dashboard"
)

func (f *serveFlags) addDashboardFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dashboard.Address, "dashboard-address", "", "`address`, such as 127.0.0.1:8090, to serve the dashboard on")
	cmd.Flags().StringVar(&f.dashboard.CertDir, "dashboard-cert-dir", "", "`folder` with tls.crt and tls.key for the dashboard (default no TLS)")
}

// operate runs the operator, and the dashboard if the flags ask for it.
func (f *serveFlags) operate(ctx context.Context, api *rest.Config) error {
	if f.dashboard.Address == "" {
		return controllers.Run(ctx, api, f.operator)
	}
	f.dashboard.Log = f.operator.Log
	pages, err := dashboard.Listen(f.dashboard)
	if err != nil {
		return err
	}
	defer pages.Close()
	f.operator.Log.Info("listening", "dashboard", pages.URL())
	return runWithDashboard(ctx, api, pages, f.operator)
}

// runWithDashboard runs both until either ends. The dashboard takes no part in
// the election, so a standby serves it too.
func runWithDashboard(ctx context.Context, api *rest.Config, pages *dashboard.Server, o controllers.Options) error {
	vouch, err := o.Voucher(api)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var both errgroup.Group
	both.Go(func() error {
		defer stop()
		return pages.Serve(ctx, api, vouch)
	})
	both.Go(func() error {
		defer stop()
		return controllers.Run(ctx, api, o)
	})
	return both.Wait()
}

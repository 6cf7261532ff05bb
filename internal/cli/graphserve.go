package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/plumb-net/plumb/internal/fleet/graph"
	"github.com/plumb-net/plumb/internal/fleet/release"
)

const minRescan = 100 * time.Millisecond

type graphServeFlags struct {
	registry, upstream, upstreamKey string
	data, listen, key               string
	rescan, validFor                time.Duration
}

func newGraphServeCommand() *cobra.Command {
	var f graphServeFlags
	cmd := &cobra.Command{
		Use:   "serve (--registry REPO | --upstream URL) --graph-data DIR",
		Short: "Serve the update graph of the releases in a registry",
		Long: `Serve the update graph over HTTP, in Cincinnati's JSON, until interrupted.
It prints its URL after the first scan.

The releases and their edges come from a registry, or from another graph service.
DIR/channels/*.yaml say which releases are in which channel, and
DIR/blocked-edges/*.yaml which edges are blocked or have a risk. Both sources are
read again at each scan. If one fails, its last good state stays in use.`,
		Example: `  plumb graph serve --registry registry.example.com/net/base --graph-data graph-data
  plumb graph serve --upstream https://graph.example.com --graph-data site-data --key site.key --listen :8383`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	cmd.Flags().StringVar(&f.registry, "registry", "", registryUsage)
	cmd.Flags().StringVar(&f.upstream, "upstream", "", "`URL` of a graph service to filter, in place of --registry")
	cmd.Flags().StringVar(&f.upstreamKey, "upstream-key", "", "`file` with the public key that the upstream's graph must be signed with")
	cmd.Flags().StringVar(&f.data, "graph-data", "", "`folder` that holds channels and blocked-edges")
	cmd.Flags().StringVar(&f.listen, "listen", "127.0.0.1:8383", "`address` to serve on; port 0 is a free one")
	cmd.Flags().DurationVar(&f.rescan, "rescan", time.Minute, "`time` between scans")
	cmd.Flags().StringVar(&f.key, "key", "", "`file` with the private key to sign the graph with")
	cmd.Flags().DurationVar(&f.validFor, "valid-for", 24*time.Hour, "`time` for which a signature holds after the last good scan")
	return cmd
}

func (f *graphServeFlags) check(cmd *cobra.Command) error {
	signs := cmd.Flags().Changed("key")
	switch {
	case (f.registry == "") == (f.upstream == ""):
		return usageError(cmd, "give either --registry or --upstream")
	case f.data == "":
		return usageError(cmd, "give the folder of channels and blocked edges with --graph-data")
	case f.upstream == "" && cmd.Flags().Changed("upstream-key"):
		return usageError(cmd, "--upstream-key needs --upstream")
	case !signs && cmd.Flags().Changed("valid-for"):
		return usageError(cmd, "--valid-for needs --key")
	case f.rescan < minRescan:
		return usageError(cmd, "--rescan %v is less than %v", f.rescan, minRescan)
	case signs && f.validFor/2 < max(f.rescan, time.Second):
		return usageError(cmd, "with --valid-for %v the graph could expire between scans; give at least %v", f.validFor, 2*max(f.rescan, time.Second))
	}
	if _, port, err := net.SplitHostPort(f.listen); err != nil || port == "" {
		return usageError(cmd, "--listen %q is not host:port", f.listen)
	}
	return nil
}

func (f *graphServeFlags) server(cmd *cobra.Command, log *slog.Logger) (*graph.Server, error) {
	o := graph.ServerOptions{DataDir: f.data, ValidFor: f.validFor}
	key, err := readKeyFlag(cmd, "key", f.key)
	if err != nil {
		return nil, err
	}
	if key != nil {
		if o.Key, err = graph.ParsePrivateKey(key); err != nil {
			return nil, fmt.Errorf("--key %s: %w", f.key, err)
		}
	}
	if o.Origin, err = f.origin(cmd, log); err != nil {
		return nil, err
	}
	return graph.NewServer(o)
}

func (f *graphServeFlags) origin(cmd *cobra.Command, log *slog.Logger) (graph.Origin, error) {
	if f.upstream != "" {
		key, err := readKeyFlag(cmd, "upstream-key", f.upstreamKey)
		if err != nil {
			return nil, err
		}
		return graph.FromUpstream(f.upstream, key)
	}
	scanner, err := release.NewScanner(f.registry, func(err error) { log.Warn("a tag is not a release", "error", err) })
	if err != nil {
		return nil, err
	}
	return graph.FromReleases(scanner.Scan), nil
}

func (f *graphServeFlags) run(cmd *cobra.Command) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	graphs, err := f.server(cmd, log)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:        graphs,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   time.Minute,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 16 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	group, ctx := errgroup.WithContext(cmd.Context())
	group.Go(func() error { return server.Serve(listener) })
	f.scan(ctx, graphs, log, func() { fmt.Fprintf(cmd.OutOrStdout(), "graph: http://%s%s\n", listener.Addr(), graph.Path) })
	server.Close()
	if err := group.Wait(); cmd.Context().Err() == nil {
		return err
	}
	return nil
}

// scan scans until the context ends, and logs each change in how that goes.
func (f *graphServeFlags) scan(ctx context.Context, graphs *graph.Server, log *slog.Logger, afterFirst func()) {
	var last error
	for first := true; ; first = false {
		err := graphs.Scan(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && (last == nil || last.Error() != err.Error()):
			log.Error("the scan failed; what was last good stays in use", "error", err)
		case err == nil && last != nil:
			log.Info("the scan succeeds again")
		}
		if last = err; first {
			afterFirst()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(f.rescan):
		}
	}
}

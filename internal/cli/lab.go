package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"github.com/plumb-net/plumb/controllers"
	"github.com/plumb-net/plumb/internal/dashboard"
	"github.com/plumb-net/plumb/internal/lab"
	"github.com/plumb-net/plumb/internal/live"
	"github.com/plumb-net/plumb/internal/sim"
)

func newLabCommand() *cobra.Command {
	var (
		o         lab.Options
		revertive bool
		passwords sim.SecretMode
		protocol  lab.Protocol
		vendor    sim.Vendor

		metricsAddress string
	)
	cmd := &cobra.Command{
		Use:   "lab --dir D",
		Short: "Run plumb with simulated devices, and no cluster",
		Long: `Run a control plane, the operator and simulated devices leaf1, leaf2... in one
process, on loopback, until it is interrupted. Once their Targets are Ready, it
prints a link that signs in to the dashboard, and "lab ready".

Everything lives in the folder --dir, with lab.log and audit.log. Started again
on that folder, the lab carries on, and a flag that is left out stays as it was.
A lab can gain devices. It cannot lose them, or change its models or protocol.`,
		Example: `  plumb lab --dir lab
  plumb lab --dir lab --devices 10 --revertive=false
  plumb lab --dir mx --protocol netconf --profile junos
  plumb lab --dir oc --schema models/openconfig --schema models/ietf --include 'openconfig-*'`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.Dir == "" {
				return usageError(cmd, "give a folder for the lab with --dir")
			}
			if o.Devices < 1 || o.Devices > lab.MaxDevices {
				return usageError(cmd, "--devices %d is outside 1..%d", o.Devices, lab.MaxDevices)
			}
			if !cmd.Flags().Changed("devices") {
				o.Devices = 0
			}
			if cmd.Flags().Changed("revertive") {
				o.Revertive = &revertive
			}
			if cmd.Flags().Changed("passwords") {
				o.Passwords = &passwords
			}
			if cmd.Flags().Changed("protocol") {
				o.Protocol = &protocol
			}
			if cmd.Flags().Changed("profile") {
				o.Profile = &vendor
			}
			return runLab(cmd, o, metricsAddress)
		},
	}
	cmd.Flags().StringVar(&o.Dir, "dir", "", "`folder` that holds the lab; it is made if need be")
	cmd.Flags().IntVar(&o.Devices, "devices", lab.DefaultDevices, "`number` of devices")
	cmd.Flags().BoolVar(&revertive, "revertive", true, revertiveUsage)
	cmd.Flags().TextVar(&protocol, "protocol", lab.GNMI, "`protocol` that the devices speak: gnmi or netconf")
	cmd.Flags().StringVar(&metricsAddress, "metrics-address", "", metricsUsage)
	addProfileFlag(cmd, &vendor)
	addPasswordsFlag(cmd, &passwords)
	addModelFlags(cmd, &o.Models)
	return cmd
}

func runLab(cmd *cobra.Command, o lab.Options, metricsAddress string) error {
	if err := os.MkdirAll(o.Dir, 0o700); err != nil {
		return err
	}
	appendTo := func(name string) (*os.File, error) {
		return os.OpenFile(filepath.Join(o.Dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	audit, err := appendTo("audit.log")
	if err != nil {
		return err
	}
	defer audit.Close()
	logFile, err := appendTo("lab.log")
	if err != nil {
		return err
	}
	defer logFile.Close()
	log := startLogging(cmd.Context(), logFile)

	pages, err := dashboard.Listen(dashboard.Options{Address: "127.0.0.1:0", Log: log})
	if err != nil {
		return err
	}
	defer pages.Close()
	link := make(chan string, 1)

	o.Notes = cmd.ErrOrStderr()
	o.Operate = func(ctx context.Context, api *rest.Config, revertive bool, schemaRoot string) error {
		log.Info("serving", "revertive", revertive)
		link <- pages.Link(api.BearerToken)
		return runWithDashboard(ctx, api, pages, controllers.Options{
			Revertive: revertive, SchemaRoot: schemaRoot, API: live.Options{Token: api.BearerToken}, MetricsAddress: metricsAddress, Log: log, Audit: audit,
		})
	}
	o.Ready = func(s lab.Summary) { printLabReady(cmd.OutOrStdout(), s, <-link) }
	return lab.Run(cmd.Context(), o)
}

func printLabReady(w io.Writer, s lab.Summary, link string) {
	devices, drift, dir := s.Devices[0], "accepted", shellWord(filepath.Dir(s.Kubeconfig))
	if len(s.Devices) > 1 {
		devices += " to " + s.Devices[len(s.Devices)-1]
	}
	if s.Revertive {
		drift = "reverted"
	}
	fmt.Fprintln(w, "registry:", s.Registry)
	fmt.Fprintf(w, "Simulating %s. By default, drift is %s. Ctrl-C stops the lab.\nIn another terminal:\n\n", devices, drift)
	fmt.Fprintf(w, "export KUBECONFIG=%s\n", shellWord(s.Kubeconfig))
	fmt.Fprintf(w, "plumb get targets\nplumb sim get leaf1 / --dir %s\n", dir)
	if s.DefaultModel {
		fmt.Fprintf(w, "plumb sim set leaf1 '/interface[name=eth0]/mtu' 1400 --dir %s\n", dir)
	}
	fmt.Fprintf(w, "plumb get deviations\n\ndashboard: %s\nlab ready\n", link)
}

var plainWord = regexp.MustCompile(`^[\w./@%+,:-]+$`)

// shellWord quotes text for a POSIX shell, if it needs that.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

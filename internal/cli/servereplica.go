package cli

import (
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumb-net/plumb/controllers"
)

const (
	shortestLease = 3 * time.Second
	longestLease  = time.Hour
)

// addReplicaFlags adds the flags that say what one process serves, among several.
func (f *serveFlags) addReplicaFlags(cmd *cobra.Command) {
	o, flags := &f.operator, cmd.Flags()
	flags.StringVarP(&o.Namespace, "namespace", "n", "", "`name` of the only namespace to serve (default all)")
	flags.StringVar(&o.Shard, "shard", "", "serve the Targets whose label plumb.dev/shard is this `name` (default those without it, and the ConfigSets)")
	flags.BoolVar(&o.Election.Enabled, "leader-elect", true, "serve only while holding the shard's Lease; with =false, no other plumb may run on the cluster")
	flags.DurationVar(&o.Election.Duration, "lease-duration", controllers.DefaultLeaseDuration, "`time` after which a standby replaces a silent leader")
	flags.StringVar(&o.HealthAddress, "health-address", "", "`address`, such as :8081, to serve /healthz and /readyz on")
}

func (f *serveFlags) checkReplica(cmd *cobra.Command) error {
	o := &f.operator
	if f.standalone {
		for _, flag := range []string{"shard", "leader-elect", "lease-duration"} {
			if cmd.Flags().Changed(flag) {
				return usageError(cmd, "--standalone is one process, so it takes no --%s", flag)
			}
		}
		o.Election.Enabled = false
	}
	for flag, name := range map[string]string{"shard": o.Shard, "namespace": o.Namespace} {
		if name != "" && validation.IsDNS1123Label(name) != nil {
			return usageError(cmd, "--%s %q is not a name of at most 63 lower-case letters, digits and inner hyphens", flag, name)
		}
	}
	switch d := o.Election.Duration; {
	case d < shortestLease || d > longestLease || d%time.Second != 0:
		return usageError(cmd, "--lease-duration %v is not a whole number of seconds from 3s to 1h", d)
	case o.Shard != "" && !o.Election.Enabled:
		return usageError(cmd, "shards hand Targets over by their Leases, so --shard needs --leader-elect")
	}
	return nil
}

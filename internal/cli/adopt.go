package cli

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/offline"
)

// maxAdopted is the size of the largest Config that adopt prints. Kubernetes stores little more.
const maxAdopted = 1 << 20

type adoptOptions struct {
	live liveFlags
	name string
}

func newAdoptCommand() *cobra.Command {
	var o adoptOptions
	cmd := &cobra.Command{
		Use:   "adopt TARGET [PATH...]",
		Short: "Print a device's unmanaged config as a Config",
		Long: `Print the config that no Config owns, at and below the given paths or else all of
it, as a Config that applies with no write. It changes nothing itself.

The Config has onRemove: Delete, so what you later take out of it leaves the
device, and deletionPolicy: Orphan, so deleting all of it leaves the device alone.

Secrets are left out and listed, and so are values that the models refuse. If
there is nothing to adopt, the exit status is 1.`,
		Example: `  plumb adopt leaf1 > leaf1.yaml
  plumb adopt leaf1 /acl '/interface[name=*]/acl-in' --name leaf1-filters`,
		Args:              nameAndPaths("Target"),
		ValidArgsFunction: o.live.completeFirst("targets"),
		RunE:              o.run,
	}
	cmd.Flags().StringVar(&o.name, "name", "", "`name` of the Config, which must be free (default TARGET-adopted, with a suffix if need be)")
	o.live.addTo(cmd)
	return cmd
}

func (o *adoptOptions) run(cmd *cobra.Command, args []string) error {
	if o.name != "" && (len(validation.IsDNS1123Subdomain(o.name)) > 0 || isUnmanagedReport(o.name)) {
		return usageError(cmd, "--name %q cannot be the name of a Config", o.name)
	}
	ctx, target, paths := cmd.Context(), args[0], args[1:]
	l, err := o.live.open(cmd)
	if err != nil {
		return err
	}
	defer l.close()
	server, err := l.dialTarget(ctx, target)
	if err != nil {
		return err
	}
	reply, err := server.Adopt(ctx, &api.AdoptRequest{Namespace: l.namespace, Target: target, Paths: paths})
	if err != nil {
		return l.explain(err)
	}
	notes := leftOut(reply)
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), offline.Printable(note))
	}
	if len(reply.Items) == 0 {
		return differs(fmt.Errorf("Target %s has no unmanaged config there to adopt", target))
	}
	name, err := o.freeName(ctx, l, target, paths)
	if err != nil {
		return err
	}
	config := l.newConfig(name, target)
	config.Spec.OnRemove, config.Spec.DeletionPolicy = v1alpha1.OnRemoveDelete, v1alpha1.DeletionOrphan
	empty, err := json.Marshal(config)
	if err != nil {
		return err
	}
	for _, item := range reply.Items {
		config.Spec.Config = append(config.Spec.Config, v1alpha1.ConfigItem{Path: item.Path, Value: &v1alpha1.Value{Raw: []byte(item.Value)}})
	}
	full, err := json.Marshal(config)
	if err != nil {
		return err
	}
	if len(full) > maxAdopted {
		return fmt.Errorf("the Config would have %d KiB, and the limit is %d; adopt it in parts, by path", len(full)>>10, maxAdopted>>10)
	}
	if err := l.addsNoWrite(ctx, server, target, empty, full); errors.Is(err, errWouldWrite) {
		return errors.Join(err, errors.New("settle the deviations there first, or adopt other paths"))
	} else if err != nil {
		return err
	}
	return printConfig(cmd.OutOrStdout(), full, notes)
}

func leftOut(reply *api.AdoptResponse) (notes []string) {
	for _, path := range reply.Secrets {
		notes = append(notes, "left out, as a secret: "+path)
	}
	for _, path := range reply.Invalid {
		notes = append(notes, "left out, as the models refuse its value: "+path)
	}
	return notes
}

// freeName never returns the name of another Config. Applied in its place, this
// one would let go of all that the other has, which removes it from the device.
func (o *adoptOptions) freeName(ctx context.Context, l *liveSession, target string, paths []string) (string, error) {
	if o.name != "" {
		taken, err := l.getConfig(ctx, o.name)
		if taken != nil {
			err = fmt.Errorf("there is a Config %s already, and applying this one would replace it; give another --name", o.name)
		}
		return o.name, err
	}
	stem := target + "-adopted"
	if len(paths) > 0 {
		// Several parts may be printed before the first is applied.
		sum := sha256.Sum256([]byte(strings.Join(paths, "\n")))
		stem += fmt.Sprintf("-%x", sum[:3])
	}
	for name, n := stem, 2; ; name, n = fmt.Sprintf("%s-%d", stem, n), n+1 {
		if taken, err := l.getConfig(ctx, name); taken == nil {
			return name, err
		}
	}
}

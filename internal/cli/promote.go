package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/spf13/cobra"
	"k8s.io/utils/ptr"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/offline"
)

// overrideSuffix follows a Config's name in that of the Config that outranks it.
const overrideSuffix = ".override"

type promoteOptions struct {
	live     liveFlags
	files    fileFlags
	asConfig bool
}

func newPromoteCommand() *cobra.Command {
	var o promoteOptions
	cmd := &cobra.Command{
		Use:   "promote CONFIG [PATH...] (-f FILE | --as-config)",
		Short: "Write accepted deviations into a Config's file",
		Long: `Write accepted deviations into the file of their Config, so that git says what the
device has: those at and below the given paths or, without a path, all of them.
No other byte of the file changes, and neither does the cluster or the device.
Once the file is applied, the deviations go, with no write.

If any of them cannot be promoted, it says why and changes nothing. If there are
none, the exit status is 1.

A Config that a ConfigSet made has no file. For that, --as-config prints a Config
for its one device, which outranks it.`,
		Example: `  plumb promote uplinks -f uplinks.yaml
  plumb promote uplinks '/interface[name=eth0]/mtu' -f configs/
  plumb promote base.leaf1 --as-config > leaf1-override.yaml`,
		Args:              nameAndPaths("Config"),
		ValidArgsFunction: o.live.completeEntries,
		RunE:              o.run,
	}
	o.files.addTo(cmd)
	cmd.Flag("filename").Usage = "YAML or JSON `file` that has the Config, or a folder to find it in; may repeat"
	cmd.Flags().BoolVar(&o.asConfig, "as-config", false, "print a Config that outranks this one, in place of changing a file")
	o.live.addTo(cmd)
	return cmd
}

func (o *promoteOptions) run(cmd *cobra.Command, args []string) error {
	switch {
	case isUnmanagedReport(args[0]):
		return fmt.Errorf("%s reports config that no Config owns; plumb adopt prints that as a Config", args[0])
	case o.asConfig == (len(o.files.paths) > 0):
		return usageError(cmd, "give either the Config's file with -f, or --as-config")
	case slices.Contains(o.files.paths, "-"):
		return usageError(cmd, "promote changes a file in its place, so it cannot read stdin")
	}
	l, err := o.live.open(cmd)
	if err != nil {
		return err
	}
	defer l.close()
	p := &promotion{liveSession: l, name: args[0], paths: args[1:]}
	if o.asConfig {
		return p.asConfig(cmd)
	}
	docs, err := o.files.read(cmd)
	if err != nil {
		return err
	}
	if err = p.intoFile(cmd, docs); err == nil || errors.As(err, &differsError{}) || errors.Is(err, context.Canceled) {
		return err
	}
	return errors.Join(err, errors.New("nothing was promoted"))
}

// A promotion is of the deviations of one Config.
type promotion struct {
	*liveSession
	name  string
	paths []string

	config *v1alpha1.Config // as the cluster has it
	server *api.Client
}

func (p *promotion) open(ctx context.Context) (err error) {
	if p.config, err = p.getConfig(ctx, p.name); err != nil {
		return err
	}
	if p.config == nil {
		return fmt.Errorf("there is no Config %q in namespace %s", p.name, p.namespace)
	}
	p.server, err = p.dialTarget(ctx, p.config.Spec.TargetName)
	return err
}

// promote returns the change to a Config with these items, and what the Config is then.
func (p *promotion) promote(ctx context.Context, before []byte, items any, override bool) (reply *api.PromoteResponse, after []byte, err error) {
	text, err := json.Marshal(items)
	if err != nil {
		return nil, nil, err
	}
	reply, err = p.server.Promote(ctx, &api.PromoteRequest{
		Namespace: p.namespace, Target: p.config.Spec.TargetName, Config: p.name, Paths: p.paths, Items: string(text), Override: override,
	})
	if err != nil {
		return nil, nil, p.explain(err)
	}
	if len(reply.Promoted) == 0 {
		return nil, nil, differs(fmt.Errorf("Config %s has no accepted deviation, so there is nothing to promote", p.name))
	}
	if after, err = withItems(before, reply.Items); err == nil {
		err = p.addsNoWrite(ctx, p.server, p.config.Spec.TargetName, before, after)
	}
	if errors.Is(err, errWouldWrite) {
		err = errors.Join(err, errors.New("the usual causes: onRemove: Restore puts back what was there before the Config; "+
			"onChange: Override reverts what is not promoted; a weaker Config sets the same leaf"))
	}
	return reply, after, err
}

// withItems returns the JSON of a Config with another spec.config.
func withItems(config []byte, items string) ([]byte, error) {
	op, where, value := json.RawMessage(`"add"`), json.RawMessage(`"/spec/config"`), json.RawMessage(items)
	return jsonpatch.Patch{{"op": &op, "path": &where, "value": &value}}.Apply(config)
}

func (p *promotion) asConfig(cmd *cobra.Command) error {
	ctx := cmd.Context()
	if err := p.open(ctx); err != nil {
		return err
	}
	override, err := p.override(ctx)
	if err != nil {
		return err
	}
	before, err := json.Marshal(override)
	if err != nil {
		return err
	}
	reply, after, err := p.promote(ctx, before, override.Spec.Config, true)
	if err != nil {
		return err
	}
	if err := printConfig(cmd.OutOrStdout(), after, nil); err != nil {
		return err
	}
	for _, d := range reply.Promoted {
		fmt.Fprintln(cmd.ErrOrStderr(), "promoted", offline.Printable(d.Path))
	}
	return nil
}

// override returns the Config to promote into. If there is one from an earlier
// promotion, it starts from that, since applying the new one will replace it.
func (p *promotion) override(ctx context.Context) (*printedConfig, error) {
	own := p.config.Spec
	priority := ptr.Deref(own.Priority, 0)
	if priority == 0 {
		return nil, fmt.Errorf("Config %s has priority 0, so nothing can outrank it", p.name)
	}
	out := p.newConfig(p.name+overrideSuffix, own.TargetName)
	out.Spec.ConfigPolicy = v1alpha1.ConfigPolicy{
		Priority: new(priority - 1), Revertive: own.Revertive, DeviationRules: own.DeviationRules, AcceptFor: own.AcceptFor,
	}
	switch earlier, err := p.getConfig(ctx, out.Metadata.Name); {
	case err != nil || earlier == nil:
		return out, err
	case earlier.Spec.TargetName != own.TargetName || earlier.Labels[v1alpha1.LabelSet] != "":
		return nil, fmt.Errorf("the name %s is taken by a Config that is no override of %s", earlier.Name, p.name)
	default:
		out.Spec = earlier.Spec
		out.Spec.Priority = new(min(ptr.Deref(earlier.Spec.Priority, priority), priority-1))
		return out, nil
	}
}

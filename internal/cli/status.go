package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/health"
	"github.com/plumb-net/plumb/internal/offline"
)

type statusOptions struct {
	kube          kubeFlags
	output        outputFlag
	selector      string
	allNamespaces bool
}

// fleetStatus is the output of plumb status.
type fleetStatus struct {
	Targets []targetStatus       `json:"targets"`
	Counts  map[health.State]int `json:"counts"`
}

type targetStatus struct {
	Namespace  string       `json:"namespace"`
	Name       string       `json:"name"`
	State      health.State `json:"state"`
	Configs    int          `json:"configs"`
	Deviations int          `json:"deviations"`
	Held       bool         `json:"held,omitempty"`

	// These say why the state is not InSync.
	Config  string `json:"config,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

func newStatusCommand() *cobra.Command {
	var o statusOptions
	cmd := &cobra.Command{
		Use:   "status [TARGET...]",
		Short: "Show how each device stands",
		Long: `Show how each device stands, the worst first: Unreachable, Failing, Deviated,
Progressing or InSync. The exit status is 0 whatever the states.`,
		Example: `  plumb status
  plumb status -A -l role=leaf
  plumb status leaf1 -o json`,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			return o.kube.completeObjects(cmd, append([]string{"targets"}, args...), typed)
		},
		RunE: o.run,
	}
	cmd.Flags().StringVarP(&o.selector, "selector", "l", "", "label `query` on Targets, such as role=leaf")
	cmd.Flags().BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "show all namespaces")
	o.output.addTo(cmd, offline.Text, offline.JSON, offline.YAML)
	o.kube.addTo(cmd)
	o.kube.addTokenFlag(cmd)
	return cmd
}

func (o *statusOptions) run(cmd *cobra.Command, names []string) error {
	if len(names) > 0 && (o.selector != "" || o.allNamespaces) {
		return usageError(cmd, "-l and -A cannot be used with names")
	}
	c, err := o.kube.connect(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	namespace := c.namespace
	if o.allNamespaces {
		namespace = ""
	}
	targets, err := listAll[v1alpha1.Target](cmd.Context(), c, "targets", namespace, o.selector)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.ContainsFunc(targets, func(t *v1alpha1.Target) bool { return t.Name == name }) {
			return differs(fmt.Errorf("there is no Target %q in namespace %s", name, namespace))
		}
	}
	targets = slices.DeleteFunc(targets, func(t *v1alpha1.Target) bool { return len(names) > 0 && !slices.Contains(names, t.Name) })
	configs, err := listAll[v1alpha1.Config](cmd.Context(), c, "configs", namespace, "")
	if err != nil {
		return err
	}
	fleet, strays := summarize(targets, configs)
	if len(names) == 0 && o.selector == "" {
		for _, c := range strays {
			printNote(cmd, "Config %s in namespace %s is for the Target %s, which does not exist", c.Name, c.Namespace, c.Spec.TargetName)
		}
	}
	if !o.output.isText() {
		return o.output.printData(cmd, fleet)
	}
	return fleet.print(cmd.OutOrStdout(), o.allNamespaces)
}

// summarize also returns the Configs that are for none of the Targets.
func summarize(targets []*v1alpha1.Target, configs []*v1alpha1.Config) (_ fleetStatus, strays []*v1alpha1.Config) {
	targetOf := func(c *v1alpha1.Config) types.NamespacedName {
		return types.NamespacedName{Namespace: c.Namespace, Name: c.Spec.TargetName}
	}
	byTarget := map[types.NamespacedName][]*v1alpha1.Config{}
	for _, c := range configs {
		byTarget[targetOf(c)] = append(byTarget[targetOf(c)], c)
	}
	fleet := fleetStatus{Targets: []targetStatus{}, Counts: map[health.State]int{}}
	for _, state := range health.States {
		fleet.Counts[state] = 0
	}
	for _, t := range targets {
		key := types.NamespacedName{Namespace: t.Namespace, Name: t.Name}
		v := health.OfTarget(t, byTarget[key])
		s := targetStatus{Namespace: t.Namespace, Name: t.Name, State: v.State, Configs: len(byTarget[key]), Deviations: v.Deviations, Held: heldCondition(t) != nil}
		if v.State != health.InSync {
			s.Config, s.Reason, s.Message = v.Config, v.Reason, v.Message
		}
		fleet.Targets = append(fleet.Targets, s)
		fleet.Counts[v.State]++
		delete(byTarget, key)
	}
	slices.SortFunc(fleet.Targets, func(a, b targetStatus) int {
		return cmp.Or(health.Compare(a.State, b.State), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return fleet, slices.DeleteFunc(slices.Clone(configs), func(c *v1alpha1.Config) bool { return byTarget[targetOf(c)] == nil })
}

func (f fleetStatus) print(w io.Writer, withNamespace bool) error {
	if len(f.Targets) == 0 {
		_, err := fmt.Fprintln(w, "no Targets")
		return err
	}
	rows := [][]string{{"TARGET", "STATE", "CONFIGS", "DEVIATIONS", "WHY"}}
	for _, t := range f.Targets {
		name, state, why := t.Name, string(t.State), t.Message
		if withNamespace {
			name = t.Namespace + "/" + name
		}
		if t.Held {
			state += ",Held"
		}
		if t.Config != "" {
			why = "Config " + t.Config + ": " + why
		}
		rows = append(rows, []string{name, state, strconv.Itoa(t.Configs), strconv.Itoa(t.Deviations), cmp.Or(why, "-")})
	}
	if err := printColumns(w, rows); err != nil {
		return err
	}
	var counts []string
	for _, state := range health.States {
		if n := f.Counts[state]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, state))
		}
	}
	_, err := fmt.Fprintf(w, "\n%s\n", strings.Join(counts, ", "))
	return err
}

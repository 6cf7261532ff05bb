package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// completeObjects offers plumb's kinds for the first argument, and the names of
// that kind's objects after it.
func (f *kubeFlags) completeObjects(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	offers, err := f.completions(cmd, args)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	offers = slices.DeleteFunc(offers, func(offer string) bool {
		return !strings.HasPrefix(offer, typed) || slices.Contains(args, offer)
	})
	return offers, cobra.ShellCompDirectiveNoFileComp
}

func (f *kubeFlags) completions(cmd *cobra.Command, args []string) (offers []string, err error) {
	c, err := f.connect(cmd.Context(), io.Discard)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		kinds, _ := c.categories.Expand(category)
		for _, kind := range kinds {
			offers = append(offers, kind.Resource)
		}
		return append(offers, "configmaps", "events", "secrets"), nil
	}
	kind, err := c.kind(args[0])
	if err != nil {
		return nil, err
	}
	list, err := c.client(c.ref(kind, "")).List(cmd.Context(), metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, obj := range list.Items {
		offers = append(offers, obj.GetName())
	}
	return offers, nil
}

// completeFirst offers the names of a kind's objects for the first argument.
func (f *kubeFlags) completeFirst(resource string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return f.completeObjects(cmd, []string{resource}, typed)
	}
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/plumb-net/plumb/internal/manifest"
)

type deleteOptions struct {
	kube           kubeFlags
	files          fileFlags
	wait           bool
	timeout        time.Duration
	ignoreNotFound bool
}

func newDeleteCommand() *cobra.Command {
	var o deleteOptions
	cmd := &cobra.Command{
		Use:   "delete (-f FILE | KIND NAME... | KIND/NAME...)",
		Short: "Delete objects, and wait until they are gone",
		Long: `Delete objects, and wait until their finalizers have run and they are gone.

The exit status is 1 if an object does not exist.`,
		Example: `  plumb delete deviation uplinks
  plumb delete -f uplinks.yaml --timeout 1m`,
		ValidArgsFunction: o.kube.completeObjects,
		RunE:              o.run,
	}
	o.files.addTo(cmd)
	cmd.Flags().BoolVar(&o.wait, "wait", true, "wait until the objects are gone")
	cmd.Flags().DurationVar(&o.timeout, "timeout", 0, "give up waiting after this long, such as 30s (default never)")
	cmd.Flags().BoolVar(&o.ignoreNotFound, "ignore-not-found", false, "count an object that does not exist as deleted")
	o.kube.addTo(cmd)
	return cmd
}

func (o *deleteOptions) run(cmd *cobra.Command, args []string) (err error) {
	if (len(args) > 0) == (len(o.files.paths) > 0) {
		return usageError(cmd, "give either -f or a kind and names")
	}
	if o.timeout < 0 {
		return usageError(cmd, "--timeout cannot be negative")
	}
	var docs []manifest.Document
	if len(args) == 0 {
		if docs, err = o.files.read(cmd); err != nil {
			return err
		}
	}
	c, err := o.kube.connect(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		return err
	}

	var (
		refs []objectRef
		errs []error
	)
	if len(args) > 0 {
		if refs, err = c.refsFromArgs(args); err != nil {
			return err
		}
		if slices.ContainsFunc(refs, func(r objectRef) bool { return r.name == "" }) {
			return usageError(cmd, "name the objects to delete")
		}
	}
	for _, doc := range docs {
		if ref, err := c.refFromDocument(doc); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", doc.Position(), err))
		} else {
			refs = append(refs, ref)
		}
	}
	return errors.Join(append(errs, o.deleteAll(cmd, c, refs))...)
}

// deleteAll asks for every deletion before it waits for any, since one object's
// finalizer may be waiting for another object to go.
func (o *deleteOptions) deleteAll(cmd *cobra.Command, c *cluster, refs []objectRef) error {
	ctx := cmd.Context()
	var (
		pending []deletion
		errs    []error
	)
	for _, ref := range refs {
		d, err := startDeletion(ctx, c, ref)
		switch {
		case err == nil:
			fmt.Fprintf(cmd.OutOrStdout(), "%s %q deleted\n", ref.kindName(), ref.name)
			pending = append(pending, d)
		case ctx.Err() != nil:
			return ctx.Err()
		case !apierrors.IsNotFound(err):
			errs = append(errs, fmt.Errorf("%s: %w", ref, err))
		case !o.ignoreNotFound:
			errs = append(errs, differs(err))
		}
	}
	if o.wait {
		deadline := time.Time{}
		if o.timeout > 0 {
			deadline = time.Now().Add(o.timeout)
		}
		for _, d := range pending {
			errs = append(errs, d.await(ctx, c, deadline, cmd.ErrOrStderr()))
		}
	}
	return errors.Join(errs...)
}

// deletion is an object on its way out. The UID tells it from a successor of
// the same name, such as a Deviation that is reported again.
type deletion struct {
	ref objectRef
	uid types.UID
}

func startDeletion(ctx context.Context, c *cluster, ref objectRef) (deletion, error) {
	// The answer is the object if it lingers, and may be a Status if it does not.
	var answer struct {
		Metadata struct {
			UID types.UID `json:"uid"`
		} `json:"metadata"`
	}
	options, err := json.Marshal(metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
	if err != nil {
		return deletion{}, err
	}
	err = decodeAnswer(c.request(http.MethodDelete, ref).Body(options).Do(ctx), &answer)
	return deletion{ref, answer.Metadata.UID}, err
}

// await returns when the object is gone. A zero deadline is none.
func (d deletion) await(ctx context.Context, c *cluster, deadline time.Time, stderr io.Writer) error {
	start, said := time.Now(), ""
	for pause := minPoll; d.uid != ""; pause = min(2*pause, maxPoll) {
		obj, err := c.client(d.ref).Get(ctx, d.ref.name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) || err == nil && obj.GetUID() != d.uid {
			break
		}
		if err != nil {
			return fmt.Errorf("waiting for %s: %w", d.ref, err)
		}
		why := whyItLingers(obj)
		if !deadline.IsZero() && time.Now().After(deadline) {
			return fmt.Errorf("timed out waiting for %s: %s; the deletion goes on", d.ref, why)
		}
		if why != said && time.Since(start) > quietWait {
			fmt.Fprintf(stderr, "waiting for %s: %s\n", d.ref, why)
			said = why
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
	return nil
}

func whyItLingers(obj *unstructured.Unstructured) string {
	why := "it is terminating"
	if finalizers := obj.GetFinalizers(); len(finalizers) > 0 {
		why = "it is held by " + strings.Join(finalizers, ", ")
	}
	conditions, _, _ := unstructured.NestedSlice(obj.Object, "status", "conditions")
	for _, item := range conditions {
		if c, _ := item.(map[string]any); c["type"] == "Ready" && c["status"] != "True" && c["message"] != nil {
			why += fmt.Sprintf(" (%s)", printers.EscapeTerminal(fmt.Sprint(c["message"])))
		}
	}
	return why
}

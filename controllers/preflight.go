package controllers

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/config"
)

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get,resourceNames=configsets.plumb.dev

// Preflight returns what a cluster lacks for the operator to run, and how to mend that.
func Preflight(ctx context.Context, cfg *rest.Config, o Options) error {
	if err := checkRights(ctx, cfg, o); err != nil {
		return err
	}
	return checkCRDs(ctx, cfg)
}

type right = authorizationv1.ResourceAttributes

// neededRights spells out the shipped role, and what the election needs.
func neededRights(o Options) (rights []right, err error) {
	var role rbacv1.ClusterRole
	if err := yaml.Unmarshal(config.Role, &role); err != nil {
		return nil, err
	}
	for _, rule := range role.Rules {
		names := rule.ResourceNames
		if names == nil {
			names = []string{""}
		}
		for _, resource := range rule.Resources {
			r := right{Group: rule.APIGroups[0], Namespace: o.Namespace}
			switch r.Resource, r.Subresource, _ = strings.Cut(resource, "/"); r.Resource {
			case "customresourcedefinitions", "tokenreviews", "subjectaccessreviews":
				r.Namespace = ""
			case "leases":
				continue
			}
			for _, r.Name = range names {
				for _, r.Verb = range rule.Verbs {
					rights = append(rights, r)
				}
			}
		}
	}
	if o.Election.Enabled {
		key := o.leaseOf(o.Shard)
		r := right{Group: "coordination.k8s.io", Resource: "leases", Namespace: key.Namespace}
		for _, r.Verb = range []string{"create", "get", "update"} {
			if r.Name = ""; r.Verb == "update" {
				r.Name = key.Name
			}
			rights = append(rights, r)
		}
	}
	return rights, nil
}

func checkRights(ctx context.Context, cfg *rest.Config, o Options) error {
	rights, err := neededRights(o)
	if err != nil {
		return err
	}
	c, err := authorizationclient.NewForConfig(cfg)
	if err != nil {
		return err
	}
	allowed := make([]bool, len(rights))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := range rights {
		group.Go(func() error {
			review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &rights[i]}}
			review, err := c.SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
			allowed[i] = err == nil && review.Status.Allowed
			return err
		})
	}
	if err := group.Wait(); apierrors.IsNotFound(err) {
		return nil // A standalone control plane has one user, who may do anything.
	} else if err != nil {
		return fmt.Errorf("cannot ask the cluster at %s for plumb's rights: %w", cfg.Host, err)
	}
	var missing, optional []right
	for i, r := range rights {
		switch {
		case allowed[i]:
		case strings.HasSuffix(r.Resource, "reviews"):
			optional = append(optional, r)
		default:
			missing = append(missing, r)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("plumb lacks rights in the cluster at %s; bind the roles in config/rbac of plumb's repository, or see --namespace. It needs to:\n  %s",
			cfg.Host, strings.Join(describeRights(missing), "\n  "))
	}
	if len(optional) > 0 {
		o.Log.Warn("the data server cannot check its callers, and will refuse them; bind the ClusterRole system:auth-delegator", "lacks", describeRights(optional))
	}
	return nil
}

// describeRights returns a line for each resource.
func describeRights(rights []right) (lines []string) {
	verbs := map[string][]string{}
	for _, r := range rights {
		what := strings.TrimSuffix(strings.TrimSuffix(r.Resource+"."+r.Group, ".")+"/"+r.Subresource, "/")
		if r.Namespace == "" {
			what += ", cluster-wide"
		} else {
			what += ", in namespace " + r.Namespace
		}
		if !slices.Contains(verbs[what], r.Verb) {
			verbs[what] = append(verbs[what], r.Verb)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(verbs)) {
		lines = append(lines, strings.Join(verbs[what], ", ")+" "+what)
	}
	return lines
}

func checkCRDs(ctx context.Context, cfg *rest.Config) error {
	const remedy = "apply the CRDs in config/crd of plumb's repository"
	c, err := crdclient.NewForConfig(cfg)
	if err != nil {
		return err
	}
	files, err := fs.Glob(config.CRDs, "crd/plumb.dev_*.yaml")
	if err != nil {
		return err
	}
	for _, file := range files {
		var want apiextensionsv1.CustomResourceDefinition
		text, err := config.CRDs.ReadFile(file)
		if err == nil {
			err = yaml.Unmarshal(text, &want)
		}
		if err != nil {
			return err
		}
		kind, version := want.Spec.Names.Kind, want.Spec.Versions[0]
		have, err := c.CustomResourceDefinitions().Get(ctx, want.Name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("cannot read the CRDs of the cluster at %s: %w", cfg.Host, err)
		}
		i := slices.IndexFunc(have.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
			return v.Name == version.Name && v.Served
		})
		if i < 0 {
			return fmt.Errorf("the cluster at %s lacks the CRD for %s of %s/%s; %s, or use --standalone", cfg.Host, kind, want.Spec.Group, version.Name, remedy)
		}
		// The API server would silently drop what plumb writes there.
		if field := missingField(version.Schema.OpenAPIV3Schema, have.Spec.Versions[i].Schema.OpenAPIV3Schema); field != "" {
			return fmt.Errorf("the CRD for %s in the cluster at %s is older than this plumb, and lacks %s; %s", kind, cfg.Host, field[1:], remedy)
		}
	}
	return nil
}

// missingField returns the first field that want has and have lacks, as ".a.b", or "".
func missingField(want, have *apiextensionsv1.JSONSchemaProps) string {
	switch {
	case want == nil || have == nil:
		return ""
	case want.Items != nil && have.Items != nil:
		return missingField(want.Items.Schema, have.Items.Schema)
	case want.AdditionalProperties != nil && have.AdditionalProperties != nil:
		return missingField(want.AdditionalProperties.Schema, have.AdditionalProperties.Schema)
	}
	for _, name := range slices.Sorted(maps.Keys(want.Properties)) {
		child, ok := have.Properties[name]
		if below := missingField(new(want.Properties[name]), &child); !ok {
			return "." + name
		} else if below != "" {
			return "." + name + below
		}
	}
	return ""
}

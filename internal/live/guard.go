package live

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/validation"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

const (
	// reviewLife is how long the cluster's answer is taken as true, and mostReviews how many are kept.
	reviewLife  = 10 * time.Second
	mostReviews = 4096

	// reviewRate bounds the reviews per second that callers can cause.
	reviewRate = 50

	maxToken = 64 << 10
)

// shownKinds are the kinds whose content the API tells. A caller must be allowed to list them all.
var shownKinds = []string{"targets", "configs", "deviations"}

var errBadToken = status.Error(codes.Unauthenticated, "the data server does not accept the token")

// A guard judges tokens. Its errors are gRPC's.
type guard interface {
	authenticate(ctx context.Context, token string) error

	// authorize authenticates too. The empty namespace stands for all.
	authorize(ctx context.Context, token, namespace string) error
}

func newGuard(token string, cluster *rest.Config) (guard, error) {
	if token != "" {
		return ownToken(sha256.Sum256([]byte(token))), nil
	}
	cluster = rest.CopyConfig(cluster)
	cluster.QPS, cluster.Burst, cluster.Timeout = reviewRate, 2*reviewRate, 10*time.Second
	tokens, err := authentication.NewForConfig(cluster)
	if err != nil {
		return nil, err
	}
	rights, err := authorization.NewForConfig(cluster)
	if err != nil {
		return nil, err
	}
	return &reviewer{tokens.TokenReviews(), rights.SubjectAccessReviews(), cache.NewLRUExpireCache(mostReviews)}, nil
}

func bearerToken(ctx context.Context) (string, error) {
	if values := metadata.ValueFromIncomingContext(ctx, "authorization"); len(values) == 1 {
		if scheme, token, _ := strings.Cut(values[0], " "); strings.EqualFold(scheme, "bearer") && token != "" && len(token) <= maxToken {
			return token, nil
		}
	}
	return "", status.Error(codes.Unauthenticated, `the data server needs the header "authorization: Bearer TOKEN"`)
}

func (s *service) authenticate(ctx context.Context) error {
	token, err := bearerToken(ctx)
	if err != nil {
		return err
	}
	return s.guard.authenticate(ctx, token)
}

// authorize returns an error unless the caller may see the namespace.
func (s *service) authorize(ctx context.Context, namespace string) error {
	token, err := bearerToken(ctx)
	if err != nil {
		return err
	}
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		return status.Errorf(codes.InvalidArgument, "%.80q is not the name of a namespace", namespace)
	}
	return s.guard.authorize(ctx, token, namespace)
}

// authorizeAny returns an error unless the caller may see some namespace that is served here.
func (s *service) authorizeAny(ctx context.Context) error {
	token, err := bearerToken(ctx)
	if err != nil {
		return err
	}
	namespaces := []string{metav1.NamespaceAll}
	for _, id := range s.Devices.IDs() {
		namespaces = append(namespaces, id.Namespace)
	}
	slices.Sort(namespaces)
	for _, namespace := range slices.Compact(namespaces) {
		if err := s.guard.authorize(ctx, token, namespace); status.Code(err) != codes.PermissionDenied {
			return err
		}
	}
	return status.Error(codes.PermissionDenied, "the token may see no namespace that this data server serves")
}

// ownToken is the digest of the one token that a standalone control plane has.
type ownToken [sha256.Size]byte

func (own ownToken) authenticate(_ context.Context, token string) error {
	if sum := sha256.Sum256([]byte(token)); subtle.ConstantTimeCompare(sum[:], own[:]) != 1 {
		return errBadToken
	}
	return nil
}

func (own ownToken) authorize(ctx context.Context, token, _ string) error {
	return own.authenticate(ctx, token)
}

// A reviewer asks the cluster.
type reviewer struct {
	tokens authentication.TokenReviewInterface
	rights authorization.SubjectAccessReviewInterface

	// answers holds TokenReviewStatuses by the digest of their token, and bools by right.
	answers *cache.LRUExpireCache
}

type right struct {
	token               [sha256.Size]byte
	namespace, resource string
}

// remembered returns the recent answer to a question, or asks. A failure to ask is no answer.
func remembered[T any](r *reviewer, question any, ask func() (T, error)) (T, error) {
	if answer, ok := r.answers.Get(question); ok {
		return answer.(T), nil
	}
	answer, err := ask()
	if err != nil {
		return answer, status.Errorf(codes.Unavailable, "cannot ask the cluster about the token: %v", err)
	}
	r.answers.Add(question, answer, reviewLife)
	return answer, nil
}

func (r *reviewer) user(ctx context.Context, token string) (authenticationv1.UserInfo, error) {
	review, err := remembered(r, sha256.Sum256([]byte(token)), func() (authenticationv1.TokenReviewStatus, error) {
		answer, err := r.tokens.Create(ctx, &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
		if err != nil {
			return authenticationv1.TokenReviewStatus{}, err
		}
		return answer.Status, nil
	})
	if err == nil && !review.Authenticated {
		err = errBadToken
	}
	return review.User, err
}

func (r *reviewer) authenticate(ctx context.Context, token string) error {
	_, err := r.user(ctx, token)
	return err
}

func (r *reviewer) authorize(ctx context.Context, token, namespace string) error {
	user, err := r.user(ctx, token)
	if err != nil {
		return err
	}
	for _, resource := range shownKinds {
		allowed, err := remembered(r, right{sha256.Sum256([]byte(token)), namespace, resource}, func() (bool, error) {
			return r.mayList(ctx, user, namespace, resource)
		})
		if err != nil {
			return err
		}
		if !allowed {
			return status.Errorf(codes.PermissionDenied, "%s may not list %s in namespace %s", user.Username, resource, namespace)
		}
	}
	return nil
}

func (r *reviewer) mayList(ctx context.Context, user authenticationv1.UserInfo, namespace, resource string) (bool, error) {
	spec := authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "list", Group: v1alpha1.GroupVersion.Group, Resource: resource},
	}
	for name, values := range user.Extra {
		spec.Extra[name] = authorizationv1.ExtraValue(values)
	}
	answer, err := r.rights.Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
	return err == nil && answer.Status.Allowed, err
}

package dashboard

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

type signInPage struct {
	Next, Namespace, Problem string
}

// Link returns an address that signs in with a token, for as long as this
// Server runs. It holds a key of its own, and not the token.
func (s *Server) Link(token string) string {
	key := rand.Text()
	s.invitations.Store(digestOf(key), token)
	return s.URL() + "/signin?key=" + key
}

func (s *Server) followLink(w http.ResponseWriter, r *http.Request) {
	key := r.URL.Query().Get("key")
	switch token, ok := s.invitations.Load(digestOf(key)); {
	case ok:
		s.admit(w, r, token.(string), signInPage{})
	case key != "":
		s.askToken(w, http.StatusUnauthorized, signInPage{Problem: "This link no longer signs in. The lab prints a new one each time that it starts."})
	default:
		s.askToken(w, http.StatusOK, signInPage{})
	}
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		s.askToken(w, http.StatusBadRequest, signInPage{Problem: fmt.Sprintf("The form cannot be read, or is over %d KiB.", maxRequestBytes>>10)})
		return
	}
	token := strings.TrimPrefix(strings.TrimSpace(r.PostForm.Get("token")), "Bearer ")
	s.admit(w, r, token, signInPage{Next: r.PostForm.Get("next"), Namespace: strings.TrimSpace(r.PostForm.Get("namespace"))})
}

func (s *Server) admit(w http.ResponseWriter, r *http.Request, token string, form signInPage) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	v, err := s.identify(ctx, token, form.Namespace)
	if err != nil {
		refused := explain(err)
		form.Problem = refused.message
		s.askToken(w, refused.status, form)
		return
	}
	if old := s.sessionOf(r); old != nil {
		s.sessions.end(old)
	}
	http.SetCookie(w, sessionCookie(r, s.sessions.start(v), int(sessionLife.Seconds())))
	http.Redirect(w, r, localPath(form.Next), http.StatusSeeOther)
}

// identify asks the API server whose a token is, and whether it may list Targets.
func (s *Server) identify(ctx context.Context, token, namespace string) (v viewer, err error) {
	// With no token, the API server would answer for the anonymous user.
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return v, refuse(http.StatusUnauthorized, "A token is one word of ASCII, with no space or line break in it.")
	}
	if err := checkNames(namespace, ""); err != nil {
		return v, err
	}
	config := rest.CopyConfig(s.api)
	config.BearerToken = token
	v = viewer{token: token, namespace: namespace}
	if v.client, err = dynamic.NewForConfig(config); err != nil {
		return v, err
	}
	v.user = userOf(ctx, v.client)
	list := func() error {
		_, err := v.objects("targets", v.namespace).List(ctx, metav1.ListOptions{Limit: 1})
		return err
	}
	if err = list(); !apierrors.IsForbidden(err) || namespace != "" {
		return v, err
	}
	if v.namespace, _, err = serviceaccount.SplitUsername(v.user); err == nil {
		err = list()
	}
	if v.namespace == "" || apierrors.IsForbidden(err) {
		return v, refuse(http.StatusForbidden, "This token may not list the Targets of all namespaces. Name one in which it may.")
	}
	return v, err
}

// userOf returns the user's name, or nothing where the API server has no SelfSubjectReview.
func userOf(ctx context.Context, client dynamic.Interface) string {
	review := &unstructured.Unstructured{}
	review.SetGroupVersionKind(authenticationv1.SchemeGroupVersion.WithKind("SelfSubjectReview"))
	review, err := client.Resource(authenticationv1.SchemeGroupVersion.WithResource("selfsubjectreviews")).Create(ctx, review, metav1.CreateOptions{})
	if err != nil {
		return ""
	}
	name, _, _ := unstructured.NestedString(review.Object, "status", "userInfo", "username")
	return name
}

func (v *visit) signOut() error {
	v.server.sessions.end(v.session)
	http.SetCookie(v.w, sessionCookie(v.r, "", -1))
	http.Redirect(v.w, v.r, "/signin", http.StatusSeeOther)
	return nil
}

func (s *Server) askToken(w http.ResponseWriter, status int, form signInPage) {
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Cookie form-action="/signin"`)
	}
	s.render(w, status, "signin", frame{Title: "Sign in", Page: form})
}

// sessionCookie is Lax, so that a link in an alert opens its page. No GET changes anything.
func sessionCookie(r *http.Request, value string, maxAge int) *http.Cookie {
	return &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	}
}

// cookieName holds the port. Browsers share cookies between ports, and two dashboards would sign each other out.
func cookieName(r *http.Request) string {
	return strings.TrimSuffix("plumb-"+(&url.URL{Host: r.Host}).Port(), "-")
}

func (s *Server) sessionOf(r *http.Request) *session {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return nil
	}
	return s.sessions.find(cookie.Value)
}

// returnTo says where to go after signing in.
func returnTo(r *http.Request) string {
	if r.Method != http.MethodGet {
		return "/"
	}
	return r.URL.RequestURI()
}

// localPath returns the first page in place of anything that could lead to another site.
func localPath(next string) string {
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}

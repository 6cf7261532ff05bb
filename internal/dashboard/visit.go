package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumb-net/plumb/internal/request"
)

// refreshHeader marks the request by which an open page updates itself.
const refreshHeader = "Plumb-Refresh"

// A visit is one request of a session.
type visit struct {
	server  *Server
	session *session
	ctx     context.Context
	w       http.ResponseWriter
	r       *http.Request
	query   url.Values

	namespace string // empty for all
	name      string // of the Target, on its pages

	borrowed *mirror
}

// mirror returns the viewer's copy of the objects. It may hold more namespaces than the visit is about.
func (v *visit) mirror() (m *mirror, err error) {
	if v.borrowed == nil {
		scope := v.namespace
		if v.session.namespace == "" {
			scope = ""
		}
		v.borrowed, err = v.server.mirrors.borrow(v.session.viewer, scope)
	}
	return v.borrowed, err
}

func (v *visit) close() {
	if v.borrowed != nil {
		v.server.mirrors.giveBack(v.borrowed)
	}
}

// frame returns what surrounds a page.
func (v *visit) frame(title, section string, page any) frame {
	f := frame{Title: title, Section: section, SignedIn: true, User: v.session.user, Confined: v.session.namespace != "", Page: page, query: v.query}
	if f.Confined || v.name == "" {
		f.Namespace = v.namespace
	}
	if v.r.Header.Get(refreshHeader) == "" {
		if notice := v.session.notice.Swap(nil); notice != nil {
			f.Notice = *notice
		}
	}
	return f
}

// showLive sends a page that follows changes.
func (v *visit) showLive(template, title, section string, page any) error {
	f := v.frame(title, section, page)
	f.Events = "/events?" + url.Values{"namespace": {v.namespace}, "target": {v.name}}.Encode()
	v.server.render(v.w, http.StatusOK, template, f)
	return nil
}

type errorPage struct {
	Message, Back string
}

func (v *visit) fail(err error) {
	r := explain(err)
	if r.status == http.StatusUnauthorized {
		v.server.sessions.end(v.session)
		v.server.askToken(v.w, r.status, signInPage{Next: returnTo(v.r), Problem: r.message})
		return
	}
	page := errorPage{Message: r.message}
	if r.status == http.StatusConflict || v.name != "" && v.r.Method == http.MethodPost {
		page.Back = devicePath(v.namespace, v.name)
	}
	v.server.render(v.w, r.status, "error", v.frame(http.StatusText(r.status), "", page))
}

// A refusal is an error as the viewer is told it.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

func explain(err error) refusal {
	if r, ok := errors.AsType[refusal](err); ok {
		return r
	}
	switch {
	case apierrors.IsUnauthorized(err):
		return refusal{http.StatusUnauthorized, "The API server does not accept this token. It may have expired."}
	case apierrors.IsForbidden(err):
		return refusal{http.StatusForbidden, err.Error()}
	case status.Code(err) == codes.PermissionDenied, status.Code(err) == codes.Unauthenticated:
		return refusal{http.StatusForbidden, status.Convert(err).Message()}
	case errors.Is(err, request.ErrChanged), apierrors.IsConflict(err):
		return refusal{http.StatusConflict, err.Error()}
	case errors.Is(err, context.DeadlineExceeded):
		return refusal{http.StatusGatewayTimeout, fmt.Sprintf("The API server gave no answer in %v.", requestTimeout)}
	default:
		return refusal{http.StatusBadGateway, err.Error()}
	}
}

// checkNames refuses what cannot be a namespace or an object's name. Either may be empty.
func checkNames(namespace, name string) error {
	switch {
	case namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0:
		return refuse(http.StatusBadRequest, "A namespace has at most 63 small letters, digits and dashes.")
	case name != "" && len(validation.IsDNS1123Subdomain(name)) > 0:
		return refuse(http.StatusBadRequest, "A name has at most 253 small letters, digits, dashes and dots.")
	}
	return nil
}

func devicePath(namespace, name string) string { return "/targets/" + namespace + "/" + name }

// A search holds words, in lower case, that must all occur.
type search []string

func (v *visit) search() search { return strings.Fields(strings.ToLower(v.query.Get("q"))) }

func (s search) finds(texts ...string) bool {
	if len(s) == 0 {
		return true
	}
	all := strings.ToLower(strings.Join(texts, " "))
	for _, word := range s {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}

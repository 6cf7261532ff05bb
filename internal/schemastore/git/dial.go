package git

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

// A Login holds the credentials for a server, and what proves that it is the right one.
type Login struct {
	// For HTTPS. A token is a Password. CA is PEM, and is trusted besides the system's authorities.
	Username, Password, CA string

	// For SSH, which needs both.
	PrivateKey, KnownHosts string
}

// username defaults to what GitHub wants with a token. GitLab and Gitea take any.
func (l Login) username() string { return cmp.Or(l.Username, "x-access-token") }

// scrub hides the password in text, since a server may echo what it was sent.
func (l Login) scrub(text string) string {
	if l.Password == "" {
		return text
	}
	header := base64.StdEncoding.EncodeToString([]byte(l.username() + ":" + l.Password))
	return strings.NewReplacer(header, "***", l.Password, "***").Replace(text)
}

// CheckURL returns why Fetch would refuse a URL. The error does not quote it.
func CheckURL(url string) error {
	_, err := parseURL(url)
	return err
}

func parseURL(url string) (*transport.Endpoint, error) {
	e, err := transport.NewEndpoint(url)
	switch {
	case err == nil && e.Protocol == "file":
		return nil, errors.New("the url is a local path; give one that starts with https:// or ssh://, or use a directory source")
	case err != nil || e.Host == "" || e.Protocol != "https" && e.Protocol != "http" && e.Protocol != "ssh":
		return nil, errors.New("the url must look like https://host/path, http://host/path, ssh://user@host/path or user@host:path")
	case mayHoldCredentials(e):
		return nil, errors.New("the url must hold no login or query; put credentials in a Secret, and name it in secretRef")
	case strings.HasPrefix(e.Path, "-"): // git-upload-pack would take it for an option.
		return nil, errors.New("the url's path must not start with a dash")
	}
	return e, nil
}

// mayHoldCredentials also sees a password whose / or : has misled the parser.
func mayHoldCredentials(e *transport.Endpoint) bool {
	return e.Password != "" || strings.ContainsAny(e.Path, "?#@") || strings.Contains(e.User, ":") || e.User != "" && e.Protocol != "ssh"
}

func dial(ctx context.Context, r Remote, m *meter) (session, error) {
	e, err := parseURL(r.URL)
	switch {
	case err != nil:
		return nil, err
	case e.Protocol == "ssh":
		return dialSSH(ctx, e, r.Login, m)
	case e.Protocol == "http" && r.Login.Password != "":
		return nil, errors.New("a password or token is not sent in the clear; use an https:// url")
	}
	base := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, TLSHandshakeTimeout: connectTimeout, DisableKeepAlives: true,
	}
	if r.Login.CA != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM([]byte(r.Login.CA)) {
			return nil, errors.New("ca.crt holds no PEM certificate")
		}
		base.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	var auth transport.AuthMethod
	if r.Login.Password != "" {
		auth = &githttp.BasicAuth{Username: r.Login.username(), Password: r.Login.Password}
	}
	e.Path = strings.TrimSuffix(e.Path, "/")
	return githttp.NewClient(&http.Client{Transport: meteredTransport{base, m}, CheckRedirect: checkRedirect}).NewUploadPackSession(e, auth)
}

// checkRedirect lets a server move a repository, or move to HTTPS, and no more.
// Otherwise it could have the operator ask anything of any address in its reach.
func checkRedirect(next *http.Request, via []*http.Request) error {
	from, to := via[0].URL, next.URL
	switch {
	case !strings.EqualFold(to.Host, from.Host):
		return redirectError(fmt.Sprintf("another server, %q; if that is the right one, put it in the url", to.Host))
	case !strings.HasSuffix(to.Path, "/info/refs") || to.RawQuery != from.RawQuery:
		return redirectError("a page that is no repository; check the url and the login")
	}
	return nil
}

// A redirectError says where a server wanted plumb to go.
type redirectError string

func (e redirectError) Error() string { return "the server redirects to " + string(e) }

// explain says what to do, and leaves out the page that an HTTP server sent along.
func explain(err error) error {
	if wrapped, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = wrapped.Err
	}
	if redirect, ok := errors.AsType[redirectError](err); ok {
		return redirect // Without the URL, whose query may hold a token.
	}
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		return errors.New("the server's certificate is signed by an unknown authority; put that in ca.crt of the Secret that secretRef names")
	}
	switch {
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return errors.New("the server refuses access; check the url, and the username and password, or token, of the Secret that secretRef names")
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return errors.New("the server has no such repository, or hides it from this login")
	}
	if text := err.Error(); strings.Contains(text, "pkt-line") || strings.Contains(text, "pkt-len") {
		return errors.New("the server's answer is not git's smart protocol; is the url that of a repository?")
	}
	return err
}

// A meter counts what a server sends, and ends the fetch at the limit.
type meter struct {
	limit  int64
	count  atomic.Int64
	exceed context.CancelCauseFunc
}

type meteredReader struct {
	io.ReadCloser
	*meter
}

func (r meteredReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if r.count.Add(int64(n)) > r.limit {
		err = fmt.Errorf("the download is larger than the limit of %d MiB; keep the models in a smaller repository", r.limit>>20)
		r.exceed(err)
	}
	return n, err
}

type meteredTransport struct {
	http.RoundTripper
	*meter
}

func (t meteredTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(req)
	if err == nil {
		response.Body = meteredReader{response.Body, t.meter}
	}
	return response, err
}

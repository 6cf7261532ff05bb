package release

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/plumb-net/plumb/internal/printable"
)

const (
	timeout  = time.Minute // of one push, pull or scan
	maxReply = 4 << 20     // which is the most that registries must take for a manifest
)

// parseRepository insists on a registry's name. By the usual default, a slip
// of the hand would publish a network's config on Docker Hub.
func parseRepository(text string) (name.Repository, error) {
	repo, err := name.NewRepository(text, name.WithDefaultRegistry(""))
	if err != nil || repo.RegistryStr() == "" || strings.Contains(text, "://") {
		return repo, errors.New("the repository must be HOST/NAME in lower case, with no scheme, login or tag, such as registry.example.com/net/base")
	}
	return repo, nil
}

func options(logins authn.Keychain) []remote.Option {
	return []remote.Option{remote.WithAuthFromKeychain(logins), remote.WithTransport(bounded{}), remote.WithUserAgent("plumb")}
}

// bounded is a transport that cuts off any reply at maxReply.
type bounded struct{}

func (bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := remote.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	}
	return response, err
}

func isAbsent(err error) bool {
	reply, ok := errors.AsType[*transport.Error](err)
	return ok && reply.StatusCode == http.StatusNotFound
}

// A registryError is a failure to get an answer, as opposed to a bad answer.
type registryError struct{ cause error }

func (e registryError) Unwrap() error { return e.cause }

// Error is one short line, whatever the registry sent.
func (e registryError) Error() string {
	if _, ok := errors.AsType[*http.MaxBytesError](e.cause); ok {
		return fmt.Sprintf("the registry's reply is over the limit of %d MiB", maxReply>>20)
	}
	return printable.Line(e.cause.Error(), 500)
}

// fixedLogins are the "auths" of a Docker config, by host or by a prefix of a
// repository. Its credential helpers are left out: they name programs to run.
type fixedLogins map[string]authn.AuthConfig

func parseLogins(dockerConfigJSON []byte) (authn.Keychain, error) {
	if dockerConfigJSON == nil {
		return fixedLogins{}, nil
	}
	var config struct {
		Auths map[string]authn.AuthConfig `json:"auths"`
	}
	// The parser's own error could quote a password.
	if json.Unmarshal(dockerConfigJSON, &config) != nil {
		return nil, errors.New("the registry login is not a Docker config.json")
	}
	logins := fixedLogins{}
	for key, login := range config.Auths {
		key = strings.TrimPrefix(strings.TrimPrefix(key, "https://"), "http://")
		key = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(key, "/"), "/v1"), "/v2")
		if key == "docker.io" || strings.HasPrefix(key, "docker.io/") {
			key = "index." + key
		}
		logins[key] = login
	}
	return logins, nil
}

// Resolve returns the login with the longest name that covers the repository.
func (l fixedLogins) Resolve(repo authn.Resource) (authn.Authenticator, error) {
	for key := repo.String(); key != ""; key = key[:max(strings.LastIndexByte(key, '/'), 0)] {
		if login, found := l[key]; found {
			return authn.FromConfig(login), nil
		}
	}
	return authn.Anonymous, nil
}

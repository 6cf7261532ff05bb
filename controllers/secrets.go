package controllers

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// A cachedSecret is a Secret that a Target or one of its Configs names. Of any
// other Secret, plumb sees only the metadata.
type cachedSecret struct {
	version string
	found   bool
	kind    corev1.SecretType
	data    map[string][]byte
}

// readSecrets reads the Secrets that the Target's objects name, if they have changed.
func (p *pass) readSecrets(ctx context.Context) error {
	names := linkSecrets(p.target)
	for _, c := range p.configs {
		names = append(names, secretsOf(c)...)
	}
	secrets := map[string]cachedSecret{}
	for _, name := range names {
		if _, done := secrets[name]; done {
			continue
		}
		var err error
		if secrets[name], err = p.readSecret(ctx, client.ObjectKey{Namespace: p.key.Namespace, Name: name}, p.notes.secrets); err != nil {
			return err
		}
	}
	p.notes.secrets = secrets
	return nil
}

// readSecret returns a Secret from among those read before, unless it has changed since.
func (k cluster) readSecret(ctx context.Context, key client.ObjectKey, before map[string]cachedSecret) (cachedSecret, error) {
	version, err := k.version(ctx, "Secret", key)
	if cached, known := before[key.Name]; err != nil || known && cached.version == version {
		return cached, err
	}
	var s corev1.Secret
	found, err := find(ctx, k.live, key, &s)
	return cachedSecret{version, found, s.Type, s.Data}, err
}

// secretVersions tells one state of a Config's Secrets from another.
func (p *pass) secretVersions(c *v1alpha1.Config) string {
	var b strings.Builder
	for _, name := range secretsOf(c) {
		b.WriteString(p.notes.secrets[name].version + " ")
	}
	return b.String()
}

var errNoSecret = errors.New("there is no Secret")

func (p *pass) secretValue(name, key string) (string, error) {
	return p.notes.secrets[name].value(name, key)
}

func (s cachedSecret) value(name, key string) (string, error) {
	value, ok := s.data[key]
	switch {
	case !s.found:
		return "", fmt.Errorf("%w %s", errNoSecret, name)
	case s.kind == v1alpha1.SecretTypeLedger:
		return "", fmt.Errorf("the Secret %s is a ledger", name)
	case !ok:
		return "", fmt.Errorf("the Secret %s has no key %q", name, key)
	}
	return string(value), nil
}

func secretState(err error) state {
	if errors.Is(err, errNoSecret) {
		return state{retrying, v1alpha1.ReasonSecretNotFound, err.Error()}
	}
	return state{stalled, v1alpha1.ReasonInvalidSecret, err.Error()}
}

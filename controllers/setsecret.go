package controllers

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// A new value of a Secret must wait for each Target's turn, though every
// Config names the same Secret. So a generated Config carries a digest of the
// values that it may use. The digest is keyed, or it would give passwords away.

const setKeyDataKey = "key"

func setKeyName(set string) string { return "plumb-set-key." + set }

func secretRefs(c *v1alpha1.Config) (refs []v1alpha1.SecretKeyReference) {
	for _, item := range c.Spec.Config {
		if item.ValueFrom != nil {
			refs = append(refs, item.ValueFrom.SecretKeyRef)
		}
	}
	return refs
}

func secretsDigest(set, target string, refs []v1alpha1.SecretKeyReference, secrets map[string]cachedSecret) (string, error) {
	key := secrets[setKeyName(set)]
	if key.kind != v1alpha1.SecretTypeLedger || len(key.data[setKeyDataKey]) == 0 {
		return "", fmt.Errorf("the Secret %s is not the key of a ConfigSet", setKeyName(set))
	}
	mac := hmac.New(sha256.New, key.data[setKeyDataKey])
	fmt.Fprintf(mac, "%q", target)
	for _, ref := range refs {
		value, err := secrets[ref.Name].value(ref.Name, ref.Key)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(mac, "%q", value)
	}
	return hex.EncodeToString(mac.Sum(nil)[:16]), nil
}

// earlySecret returns why a Config may not use its Secrets' present values, or nil.
func (p *pass) earlySecret(c *v1alpha1.Config) *state {
	if c.Spec.SecretsDigest == "" {
		return nil
	}
	set := setOf(c)
	if set == "" {
		return &state{stalled, v1alpha1.ReasonInvalid, "spec.secretsDigest is for the Configs that a ConfigSet generates; remove it"}
	}
	if digest, _ := secretsDigest(set, c.Spec.TargetName, secretRefs(c), p.notes.secrets); digest != c.Spec.SecretsDigest {
		return &state{working, v1alpha1.ReasonSecretChanged, "a Secret's new value waits for this Target's turn in ConfigSet " + set}
	}
	return nil
}

// secret reads a Secret once in a pass, so that all Targets see the same.
func (p *setPass) secret(ctx context.Context, name string) (cachedSecret, error) {
	if s, done := p.secrets[name]; done {
		return s, nil
	}
	s, err := p.readSecret(ctx, client.ObjectKey{Namespace: p.key.Namespace, Name: name}, p.notes.secrets)
	if err == nil {
		p.secrets[name] = s
	}
	return s, err
}

// digestSecrets returns the digest of some Secrets' present values, or what is wrong with them.
func (p *setPass) digestSecrets(ctx context.Context, target string, refs []v1alpha1.SecretKeyReference) (digest, fault string, err error) {
	name := setKeyName(p.key.Name)
	key, err := p.secret(ctx, name)
	if err == nil && !key.found {
		made := p.ledgerSecret(name, setKeyDataKey, []byte(rand.Text()))
		made.Immutable = new(true)
		if err = p.Create(ctx, made); err == nil {
			p.secrets[name] = cachedSecret{made.ResourceVersion, true, made.Type, made.Data}
		}
	}
	for _, ref := range refs {
		if err == nil {
			_, err = p.secret(ctx, ref.Name)
		}
	}
	if err != nil {
		return "", "", err
	}
	digest, bad := secretsDigest(p.key.Name, target, refs, p.secrets)
	if bad != nil {
		fault = bad.Error()
	}
	return digest, fault, nil
}

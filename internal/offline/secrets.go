package offline

import (
	"encoding/base64"
	"fmt"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// An absentSecret is one that the cluster may well have. Any other failure to
// get a Secret's value is a mistake in the files.
type absentSecret struct{ error }

// secretsIn looks up the Secrets of a namespace among the files.
func (o *objects) secretsIn(namespace string) manifest.Secrets {
	if o.onCluster {
		return unreadSecret
	}
	return func(name, key string) (string, error) {
		doc, found := o.secrets[ref{namespace, name}]
		switch {
		case !found, key == "": // The CRD has refused a reference with no key.
			return "", absentSecret{fmt.Errorf("the files hold no Secret %s in namespace %s", name, namespace)}
		case doc.Source.Field("sops").Exists():
			return "", absentSecret{fmt.Errorf("the Secret %s is encrypted with SOPS", name)}
		}
		text, err := secretValue(doc.Source, key)
		if err != nil {
			return "", fmt.Errorf("the Secret %s at %s %w", name, doc.Position(), err)
		}
		return text, nil
	}
}

// secretValue reads a key as the API server would store it: stringData outranks
// data. Its error is the end of a sentence, and shows no value.
func secretValue(secret manifest.Source, key string) (string, error) {
	if kind := secret.Field("type").Value; kind == v1alpha1.SecretTypeLedger {
		return "", fmt.Errorf("is a ledger, of type %s", kind)
	}
	var keys []string
	for _, field := range []string{"stringData", "data"} {
		at := secret.Field(field).Field(key)
		text, isText := at.Value.(string)
		switch {
		case !at.Exists():
			for name := range secret.Field(field).Fields() {
				keys = append(keys, name)
			}
			continue
		case !isText || at.Typed() != "":
			return "", fmt.Errorf("has a value for %q, on line %d, that YAML does not read as it is written; quote it", key, at.Line)
		case field == "stringData":
			return text, nil
		}
		data, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return "", fmt.Errorf("has a value for %q, on line %d, that is not base64; put clear text under stringData", key, at.Line)
		}
		return string(data), nil
	}
	return "", fmt.Errorf("has no key %q%s", key, schema.DidYouMean(key, keys))
}

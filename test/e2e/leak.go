package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

const (
	// marker is part of every secret in a script.
	marker = "hush"

	// shortest is the length below which a secret's spellings would turn up by chance.
	shortest = 8
)

var (
	watchedKinds = []string{"config", "deviation", "target", "schema", "configset", "secret", "configmap", "event"}

	cryptString  = regexp.MustCompile(`\$\w{1,6}\$[-+./=$\w]{8,}`)
	storedSecret = regexp.MustCompile(`(?:password|hashed|community)":\s*"([^"]+)"`)
)

// A witness keeps all that plumb shows during a script, and the secrets that
// must not be in it. It shares no code with plumb's own masking.
type witness struct {
	mu      sync.Mutex
	shown   map[string]string // where each text was seen
	secrets map[string]bool
	unsound map[string]string // by object, what GitOps tools would make of a status
}

func newWitness() *witness {
	return &witness{shown: map[string]string{}, secrets: map[string]bool{}, unsound: map[string]string{}}
}

func (w *witness) saw(where, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.shown[text] = where
}

// forbid notes a secret, and its digest without a key.
func (w *witness) forbid(secret string) {
	if len(secret) < shortest {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	sum := sha256.Sum256([]byte(secret))
	w.secrets[secret], w.secrets[string(sum[:9])] = true, true
}

// watch sees every version of every object, until the API server or a's context ends.
func (w *witness) watch(a *api) error {
	for _, kind := range watchedKinds {
		changes, err := a.watch(kind)
		if isAbsent(err) {
			continue
		}
		if err != nil {
			return err
		}
		go func() {
			for change := range changes.ResultChan() {
				if object, ok := change.Object.(*unstructured.Unstructured); ok {
					w.sawObject(object)
				}
			}
		}()
	}
	return nil
}

func (w *witness) sawObject(object *unstructured.Unstructured) {
	where := object.GetKind() + " " + object.GetName()
	w.judge(where, object)
	var s corev1.Secret
	if object.GetKind() == "Secret" && runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &s) == nil {
		if s.Type != v1alpha1.SecretTypeLedger {
			for key, value := range s.Data {
				if key == "password" || bytes.Contains(value, []byte(marker)) {
					w.forbid(string(value))
				}
			}
			return
		}
		for _, value := range s.Data {
			w.saw(where, string(unpacked(value)))
		}
	}
	w.saw(where, fmt.Sprint(object.Object))
}

// unpacked returns what a ledger's chunk holds, and anything else as it is.
func unpacked(data []byte) []byte {
	if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, _ = io.ReadAll(r) // A script may have corrupted it.
	}
	return data
}

// askDevice notes the forms in which a device holds secrets now, if it answers.
func (w *witness) askDevice(d Device) {
	config, _, _ := d.Get("/system")
	for _, match := range storedSecret.FindAllStringSubmatch(config, -1) {
		w.forbid(match[1])
	}
}

// spellings returns a text, its hex, and what of its base64 does not depend on the bytes around it.
func spellings(text string) []string {
	all := []string{text, hex.EncodeToString([]byte(text))}
	for before := range 3 {
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			encoded := encoding.EncodeToString(append(make([]byte, before), text...))
			all = append(all, encoded[(before*8+5)/6:(before+len(text))*8/6])
		}
	}
	return all
}

// leaks returns a line for each place that showed a secret.
func (w *witness) leaks() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	forbidden := []string{marker}
	for secret := range w.secrets {
		forbidden = append(forbidden, spellings(secret)...)
	}
	found := map[string]string{}
	for text, where := range w.shown {
		for _, secret := range append(cryptString.FindAllString(text, 1), forbidden...) {
			if i := strings.Index(text, secret); i >= 0 {
				found[where] = fmt.Sprintf("%s shows a secret: %q", where, text[max(0, i-80):min(len(text), i+len(secret)+20)])
			}
		}
	}
	return slices.Sorted(maps.Values(found))
}

// lastLook shows the witness how things stand, while the operator still runs.
func (s *session) lastLook() error {
	for _, d := range s.devices {
		s.witness.askDevice(d)
	}
	if err := s.askDataServer(); err != nil {
		return err
	}
	// A watch may be behind.
	for _, kind := range watchedKinds {
		objects, err := s.api.list(kind, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for i := range objects {
			s.witness.sawObject(&objects[i])
		}
	}
	_, err := s.metrics()
	return errors.Join(err, s.crawl("/"))
}

// metrics has the operator write its metrics afresh.
func (s *session) metrics() (text string, err error) {
	_ = os.Remove(s.metricsFile()) // There may be none yet.
	if _, err := io.WriteString(s.input, "\n"); err != nil {
		return "", err
	}
	err = s.await(func() error {
		written, err := os.ReadFile(s.metricsFile())
		text = string(written)
		return err
	})
	if s.witness.saw("the metrics", text); err == nil && !strings.Contains(text, "\nplumb_") {
		err = errors.New("the operator's metrics hold none of plumb's")
	}
	return text, err
}

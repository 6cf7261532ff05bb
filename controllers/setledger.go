package controllers

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
	"github.com/plumb-net/plumb/internal/ledger"
)

const (
	setLedgerFormat = 1

	// maxSetLedger bounds a set's ledger before compression.
	maxSetLedger = 64 << 20
)

func setLedgerName(set string) string { return "plumb-set." + set }

// A setLedger is what plumb remembers about one ConfigSet. It is not in the
// status, which a restore may drop: a halted rollout must stay halted.
// testdata holds a sample of each format.
type setLedger struct {
	Format int `json:"format"`

	Number   int64     `json:"number"`
	Revision string    `json:"revision"`
	Since    time.Time `json:"since"`

	// Series is the first of the revisions that make up one rollout. The later
	// ones changed only Targets' own inputs, before it was complete.
	Series string `json:"series"`

	// Subject is a digest of what is the same for all Targets, as it was last seen.
	Subject string `json:"subject"`

	// Selector is the set's, as it was last seen.
	Selector v1alpha1.TargetSelector `json:"selector"`

	Members map[string]setEntry `json:"members,omitempty"`
	State   rollout.State       `json:"state"`

	// Completed names the content of the last revision that completed, and
	// Previous the one that did before this series.
	Completed string `json:"completed,omitempty"`
	Previous  string `json:"previous,omitempty"`

	// These hold the last values of the annotations that were acted on.
	Resumed string `json:"resumed,omitempty"`
	Undone  string `json:"undone,omitempty"`
	Forced  string `json:"forced,omitempty"`

	Graph graphMark `json:"graph,omitzero"`
}

// A setEntry is one Target's part in a revision.
type setEntry struct {
	// Want is a digest of where the revision takes the Target, or else leaving.
	Want string `json:"want"`

	// Plain is Want without the Secrets' values, if it has any, and Inputs a digest of all that
	// the Target offers. They tell a change of the set from one of the Target or of a Secret.
	Plain  string `json:"plain,omitempty"`
	Inputs string `json:"inputs,omitempty"`

	// From is the release that the Target had at the start.
	From string `json:"from,omitempty"`

	// Joining says that the Target is new, and needs no turn. Queued says that an
	// edit of the set brought it in, so that it needs one once it can be rendered.
	Joining bool `json:"joining,omitempty"`
	Queued  bool `json:"queued,omitempty"`

	// ForcedIn is the last series in which the Target was forced. The order itself
	// lapses with its revision, or when the next takes its place.
	ForcedIn string `json:"forcedIn,omitempty"`

	Took taken      `json:"took,omitzero"`
	Left *departure `json:"left,omitempty"`
}

const leaving = "-"

// A departure stands in for the origin of a Config that a rollout has deleted.
type departure struct {
	Revision string   `json:"revision"`
	Series   string   `json:"series"`
	Had      []recipe `json:"had"`
}

type storedSetLedger struct {
	ledger  setLedger
	version string
	read    bool
}

var errSetLedger = errors.New("restore it, or delete it to start a new revision")

func (p *setPass) ledgerSecret(name, key string, data []byte) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: p.ownMeta(name), Type: v1alpha1.SecretTypeLedger, Data: map[string][]byte{key: data}}
}

func (p *setPass) ownMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: p.key.Namespace, Name: name, Labels: map[string]string{v1alpha1.LabelSet: p.key.Name}}
}

func (p *setPass) loadLedger(ctx context.Context) error {
	key := client.ObjectKey{Namespace: p.key.Namespace, Name: setLedgerName(p.key.Name)}
	version, err := p.version(ctx, "Secret", key)
	if err != nil {
		return err
	}
	if !p.notes.stored.read || p.notes.stored.version != version {
		var s corev1.Secret
		found, err := find(ctx, p.live, key, &s)
		if err != nil {
			return err
		}
		stored := storedSetLedger{version: s.ResourceVersion, read: true}
		if found {
			if stored.ledger, err = decodeSetLedger(s.Data[ledgerDataKey]); errors.Is(err, ledger.ErrNewer) {
				return fmt.Errorf("Secret %s: %w", key.Name, err)
			} else if err != nil {
				return fmt.Errorf("Secret %s: %w; %w", key.Name, err, errSetLedger)
			}
		}
		p.notes.stored = stored
	}
	p.ledger = p.notes.stored.ledger
	p.ledger.Format, p.ledger.Members = setLedgerFormat, map[string]setEntry{}
	maps.Copy(p.ledger.Members, p.notes.stored.ledger.Members)
	return nil
}

func decodeSetLedger(data []byte) (l setLedger, err error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return l, err
	}
	if data, err = io.ReadAll(io.LimitReader(r, maxSetLedger)); err != nil {
		return l, err
	}
	err = decodeFormat(data, setLedgerFormat, &l)
	return l, err
}

func encodeSetLedger(l setLedger) ([]byte, error) {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	err := errors.Join(json.NewEncoder(w).Encode(l), w.Close())
	return b.Bytes(), err
}

// saveLedger stores the ledger if it has changed, and nobody else has changed it.
func (p *setPass) saveLedger(ctx context.Context) error {
	stored, l := &p.notes.stored, p.ledger
	if len(l.Members) == 0 {
		l.Members = nil
	}
	if reflect.DeepEqual(stored.ledger, l) {
		return nil
	}
	data, err := encodeSetLedger(l)
	if err != nil {
		return err
	}
	s := p.ledgerSecret(setLedgerName(p.key.Name), ledgerDataKey, data)
	if s.ResourceVersion = stored.version; stored.version == "" {
		err = p.Create(ctx, s)
	} else {
		err = p.Update(ctx, s)
	}
	if err != nil {
		stored.read = false
		return fmt.Errorf("Secret %s: %w", s.Name, err)
	}
	stored.ledger, stored.version = l, s.ResourceVersion
	return nil
}

func (p *setPass) eraseLedger(ctx context.Context) error {
	p.notes.stored, p.notes.revisions = storedSetLedger{}, nil
	errs := []error{p.sweepRevisions(ctx, nil)}
	for _, name := range []string{setLedgerName(p.key.Name), setKeyName(p.key.Name)} {
		errs = append(errs, client.IgnoreNotFound(p.Delete(ctx, &corev1.Secret{ObjectMeta: p.ownMeta(name)})))
	}
	return errors.Join(errs...)
}

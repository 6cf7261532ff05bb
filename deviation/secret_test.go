package deviation_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/secret"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

func eachSecret(p path.Path, n tree.Node, visit func(path.Path, tree.Node)) {
	if n.Kind() == tree.Leaf && n.Schema().Sensitive() && !n.Schema().IsKey() {
		visit(p, n)
	}
	for c := range n.All() {
		eachSecret(c.Under(p), c, visit)
	}
}

// storeSecrets does to the secrets just written at p what the device does.
func (w *world) storeSecrets(p path.Path, written tree.Node) {
	if w.stores == "" {
		return
	}
	eachSecret(p, written, func(p path.Path, n tree.Node) {
		w.serial++
		stored := fmt.Sprintf("$aes1$%d", w.serial)
		if w.stores == "hash" {
			stored = string(must(bcrypt.GenerateFromPassword([]byte(n.Value()), bcrypt.MinCost)))
		}
		readsIn, encoding := secret.Companions(n.Schema())
		if encoding != nil {
			w.device = w.device.Set(p.Parent().Child(encoding), tree.NewLeaf(encoding, "9"))
		}
		if readsIn != nil {
			w.device, p = w.device.Delete(p), p.Parent().Child(readsIn)
		}
		w.device = w.device.Set(p, tree.NewLeaf(p.Last().Node, stored))
	})
}

// read returns the device's config as it shows it.
func (w *world) read() tree.Node {
	shown := w.device
	if w.stores != "hide" && w.stores != "vary" {
		return shown
	}
	eachSecret(nil, w.device, func(p path.Path, n tree.Node) {
		if w.serial++; w.stores == "hide" {
			shown = shown.Delete(p)
		} else {
			shown = shown.Set(p, tree.NewLeaf(n.Schema(), fmt.Sprintf("$aes1$%d", w.serial)))
		}
	})
	return shown
}

var unhushed = regexp.MustCompile(`hush|\$2a\$|\$aes1\$`)

func (w *world) checkHushed(where, text string) {
	if unhushed.MatchString(text) {
		w.t.Fatalf("%s holds a secret: %s", where, text)
	}
}

func (w *world) checkLedger() {
	if !strings.Contains(w.t.Name(), "secret") {
		return
	}
	for _, name := range must(w.store.Chunks(w.t.Context())) {
		w.checkHushed("the ledger", string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(w.store.Chunk(w.t.Context(), name)))))))))
	}
}

func TestEachHashIsCheckedOnce(t *testing.T) {
	w := newWorld(t, io.Discard)
	items := make([]string, 500)
	for i := range items {
		items[i] = fmt.Sprintf("/system/user[name=u%d]/password secret:hush%d", i, i)
	}
	w.run("device stores hash")
	w.run("config a", items...)

	// A reading shares nothing with the one before it.
	w.device = w.value(nil, string(codec.Encode(w.device)))
	w.memo = deviation.Memo{}
	w.run("device set /system/hostname other")
	if checked := len(w.outcome().Secrets); w.hashes != 500 || checked != 500 {
		t.Errorf("%d hashes were computed for %d secrets", w.hashes, checked)
	}
}

package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yamledit"
)

func TestAFileIsPatchedWholeOrNotAtAll(t *testing.T) {
	const (
		asYAML = "apiVersion: v1\nkind: K\nmetadata: {name: a}\nmtu: 9000 # jumbo\n"
		asJSON = "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"K\",\n\t\"metadata\": {\"name\": \"a\"},\n\t\"mtu\": 9000\n}"
		want   = `{"apiVersion": "v1", "kind": "K", "metadata": {"name": "a"}, "mtu": 1400}`
	)
	for name, c := range map[string]struct {
		text, meanwhile, value, refusal string
		mode                            os.FileMode
	}{
		"as Windows saves it":    {text: "\ufeff" + strings.ReplaceAll("%YAML 1.1\n---\n"+asYAML+"...", "\n", "\r\n"), value: "1400", mode: 0o640},
		"JSON with tabs":         {text: asJSON, value: "1400", mode: 0o600},
		"read-only":              {text: asYAML, value: "1400", mode: 0o444, refusal: "may be written"},
		"an edit that goes awry": {text: asYAML, value: "1401", mode: 0o644, refusal: "cannot be edited safely"},
		"changed meanwhile":      {text: asYAML, meanwhile: asYAML + "b: 1\n", value: "1400", mode: 0o644, refusal: "changed meanwhile"},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			dir := t.TempDir()
			file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
			check(os.WriteFile(file, []byte(c.text), c.mode))
			check(os.Chmod(file, c.mode))
			check(os.Symlink(file, link))
			docs, err := manifest.Read([]string{link}, false, nil)
			if check(err); c.meanwhile != "" {
				c.text = c.meanwhile
				check(os.WriteFile(file, []byte(c.text), c.mode))
			}

			err = patchFile(docs[0], []yamledit.Op{{Op: "replace", Path: "/mtu", Value: json.RawMessage(c.value)}}, []byte(want))
			if c.refusal == "" {
				check(err)
				c.text = strings.Replace(c.text, "9000", "1400", 1)
			} else if !strings.Contains(fmt.Sprint(err), c.refusal) {
				t.Errorf("got %v", err)
			}
			got, _ := os.ReadFile(file)
			info, _ := os.Stat(file)
			if left, _ := os.ReadDir(dir); string(got) != c.text || info.Mode() != c.mode || len(left) != 2 {
				t.Errorf("the file is %q, with mode %v, among %v", got, info.Mode(), left)
			}
		})
	}
}

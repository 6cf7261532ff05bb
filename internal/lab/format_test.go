package lab

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/internal/fleet/release"
	"github.com/plumb-net/plumb/internal/sim"
)

var newSamples = flag.Bool("new-samples", false, "write the sample of the current format, if there is none")

const sampleRelease = `{"config":[]}`

func sampleLab(format int) string { return fmt.Sprintf("testdata/lab-%d.zip", format) }

func pushSample(t *testing.T, s Summary) release.Pushed {
	pushed, err := release.Push(t.Context(), s.Registry+"/base", release.Metadata{Version: "1.0.0"}, []byte(sampleRelease))
	must(t, err)
	return pushed
}

func writeSampleLab(t *testing.T) {
	dir := t.TempDir()
	o := Options{Dir: dir, Devices: 2, Revertive: new(false), Protocol: new(NETCONF), Profile: new(sim.IOSXR)}
	_, err := with(t, o, func(s Summary, c client.Client) {
		must(t, console(t, dir, "leaf2").Merge(t.Context(), "/system/hostname", []byte(`"edge"`)))
		leaf1 := target(t, c, "leaf1")
		leaf1.Labels = map[string]string{"role": "spine"}
		must(t, c.Update(t.Context(), leaf1))
		pushSample(t, s)
	})
	must(t, errors.Join(err, os.Remove(filepath.Join(dir, "kubeconfig"))))
	f, err := os.OpenFile(sampleLab(recordVersion), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	must(t, err)
	w := zip.NewWriter(f)
	must(t, errors.Join(w.AddFS(os.DirFS(dir)), w.Close(), f.Close()))
}

// A sample is written once, by the plumb that brings its format, and never again.
func TestTheLabOfEveryFormatOpens(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	if _, err := os.Stat(sampleLab(recordVersion)); *newSamples && errors.Is(err, fs.ErrNotExist) {
		writeSampleLab(t)
	}
	for format := 1; format <= recordVersion; format++ {
		files, err := zip.OpenReader(sampleLab(format))
		must(t, err)
		dir := t.TempDir()
		must(t, errors.Join(os.CopyFS(dir, files), files.Close()))
		wantRecordWhole(t, dir)
		_, err = with(t, Options{Dir: dir}, func(s Summary, c client.Client) {
			says(t, fmt.Sprint(s.Devices, s.Revertive), "[leaf1 leaf2] false")
			holds(t, console(t, dir, "leaf2"), "/system/hostname", `"edge"`)
			leaf1 := target(t, c, "leaf1")
			says(t, fmt.Sprint(leaf1.Labels, leaf1.Spec.Protocol), "role:spine", "NETCONF")
			pushed := pushSample(t, s)
			content, err := release.Pull(t.Context(), pushed.Release, nil)
			if !pushed.Existed || err != nil || string(content) != sampleRelease {
				t.Errorf("the release is lost: got %+v, %s, %v", pushed, content, err)
			}
		})
		must(t, err)
	}
}

func wantRecordWhole(t *testing.T, dir string) {
	stored, storedErr := os.ReadFile(filepath.Join(dir, recordName))
	r, readErr := readRecord(dir)
	read, encodeErr := json.Marshal(r)
	var want, got map[string]any
	must(t, errors.Join(storedErr, readErr, encodeErr, json.Unmarshal(stored, &want), json.Unmarshal(read, &got)))
	for field := range want {
		if field != "version" && !reflect.DeepEqual(got[field], want[field]) {
			t.Errorf("%s: %s is read as %v, want %v", recordName, field, got[field], want[field])
		}
	}
}

func TestALabOfANewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, recordName), []byte(`{"devices": 3, "version": 1000}`), 0o600))
	_, err := with(t, Options{Dir: dir}, nothing)
	says(t, err, recordName, "1000, and this plumb reads")
}

//go:build interop

package install

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func testImage(t *testing.T, dist string) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(server.Listener.Addr().String() + "/plumb:test")
	must(t, err)
	s := shell{t, checkout, []string{"DOCKER_CONFIG=" + t.TempDir()}}
	s.run("make", "image", "DIST="+dist, "VERSION="+version, "IMAGE="+tag.String(), "PUSH=1")

	image, err := remote.Image(tag)
	must(t, err)
	saved, err := tarball.ImageFromPath(filepath.Join(dist, "plumb-image.tar"), &tag)
	must(t, err)
	pushedID, pushedErr := image.ConfigName()
	savedID, savedErr := saved.ConfigName()
	c, err := image.ConfigFile()
	must(t, errors.Join(pushedErr, savedErr, err))
	if pushedID != savedID {
		t.Errorf("the registry has image %s, and the archive %s", pushedID, savedID)
	}
	got := fmt.Sprint(c.OS, "/", c.Architecture, " ", c.Config.User, " ", c.Config.Entrypoint, c.Config.Cmd)
	if want := "linux/" + runtime.GOARCH + " 65532:65532 [/plumb] [serve]"; got != want {
		t.Errorf("the image is %s, want %s", got, want)
	}

	flat := mutate.Extract(image)
	defer flat.Close()
	var layout []string
	files := map[string][]byte{}
	for r := tar.NewReader(flat); ; {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		layout = append(layout, fmt.Sprint(h.FileInfo().Mode(), " ", h.Uid, " ", filepath.Clean(h.Name)))
		files[h.Name], err = io.ReadAll(r)
		must(t, err)
	}
	if want := []string{
		"drwxr-xr-x 0 etc", "drwxr-xr-x 0 etc/ssl", "drwxr-xr-x 0 etc/ssl/certs", "-rw-r--r-- 0 etc/ssl/certs/ca-certificates.crt",
		"-rwxr-xr-x 0 plumb", "dtrwxrwxrwx 0 tmp",
	}; !slices.Equal(layout, want) {
		t.Errorf("the image holds %q, want %q", layout, want)
	}
	if roots := files["etc/ssl/certs/ca-certificates.crt"]; !x509.NewCertPool().AppendCertsFromPEM(roots) || bytes.Count(roots, []byte("BEGIN")) < 50 {
		t.Error("the image lacks the public certificate authorities")
	}

	program, err := elf.NewFile(bytes.NewReader(files["plumb"]))
	must(t, err)
	if program.Section(".interp") != nil {
		t.Error("the program needs a dynamic linker, and the image has none")
	}
	if !bytes.Contains(files["plumb"], []byte("America/Argentina/Ushuaia")) {
		t.Error("the program brings no time zones, and the image has none")
	}
	if runtime.GOOS == "linux" {
		plumb := filepath.Join(t.TempDir(), "plumb")
		must(t, os.WriteFile(plumb, files["plumb"], 0o700))
		if got := s.run(plumb, "version"); !strings.HasPrefix(got, "plumb "+version+" ") {
			t.Errorf("plumb version prints %q", got)
		}
	}
}

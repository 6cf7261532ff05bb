// Image makes plumb's container image from a program that is built already,
// with no container engine and no base image. Equal inputs give an equal digest.
// It runs on one goroutine.
package main

import (
	"archive/tar"
	"bytes"
	"debug/buildinfo"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// user is a number, so that Kubernetes can tell that it is not root.
const user = "65532:65532"

func main() {
	program := flag.String("program", "", "the plumb to put in the image")
	tag := flag.String("tag", "", "the image's name")
	version := flag.String("version", "", "the version to label it with")
	output := flag.String("o", "", "the archive to write")
	push := flag.Bool("push", false, "also push it, with the logins of Docker or Podman")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*program, *tag, *version, *output, *push); err != nil {
		log.Fatalln("image:", err)
	}
}

func run(program, tagged, version, output string, push bool) error {
	tag, err := name.NewTag(tagged)
	if err != nil {
		return err
	}
	if _, err := name.NewTag(tagged, name.StrictValidation); err != nil && push {
		return fmt.Errorf("to push, IMAGE must be REGISTRY/NAME:TAG, not %s", tagged)
	}
	image, err := assemble(program, version)
	if err != nil {
		return err
	}
	if err := tarball.WriteToFile(output, tag, image); err != nil {
		return err
	}
	fmt.Println("Wrote", tagged, "to", output)
	if !push {
		return nil
	}
	if err := remote.Write(tag, image, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return err
	}
	digest, err := image.Digest()
	fmt.Printf("Pushed %s@%s\n", tagged, digest)
	return err
}

func assemble(program, version string) (v1.Image, error) {
	arch, err := architecture(program)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User: user, Entrypoint: []string{"/plumb"}, Cmd: []string{"serve"},
			Labels: map[string]string{"org.opencontainers.image.title": "plumb", "org.opencontainers.image.version": version},
		},
	})
	if err != nil {
		return nil, err
	}
	files, err := layer([]entry{
		{"etc/", 0o755, nil}, {"etc/ssl/", 0o755, nil}, {"etc/ssl/certs/", 0o755, nil},
		{"etc/ssl/certs/ca-certificates.crt", 0o644, authorities()},
		{"plumb", 0o755, content},
		{"tmp/", 0o1777, nil},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, files)
}

// architecture also makes sure that the program needs nothing of a base image.
func architecture(program string) (string, error) {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return "", err
	}
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	if settings["GOOS"] != "linux" || settings["CGO_ENABLED"] != "0" {
		return "", fmt.Errorf("%s must be built with GOOS=linux and CGO_ENABLED=0", program)
	}
	return settings["GOARCH"], nil
}

// authorities returns Mozilla's roots as go.mod pins them, and so none that only
// the building machine trusts. A PEM file cannot say that a root is trusted in
// part, so those are left out.
func authorities() (all []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			all = append(all, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return all
}

// An entry is a file of root's, or a folder if its name ends in a slash.
type entry struct {
	name    string
	mode    int64
	content []byte
}

func layer(entries []entry) (v1.Layer, error) {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, e := range entries {
		headerErr := w.WriteHeader(&tar.Header{Name: e.name, Mode: e.mode, Size: int64(len(e.content)), ModTime: time.Unix(0, 0)})
		if _, err := w.Write(e.content); errors.Join(headerErr, err) != nil {
			return nil, errors.Join(headerErr, err)
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(b.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
}

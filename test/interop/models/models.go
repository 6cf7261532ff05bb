//go:build interop

// Package models finds the public YANG models, and tests fetching and compiling on them.
package models

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/plumb-net/plumb/internal/schemastore"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// Shared returns the folder of the shared data. It skips the test if that is absent.
func Shared(t testing.TB) string {
	t.Helper()
	shared := cmp.Or(os.Getenv("PLUMB_SHARED"), "../shared")
	if !filepath.IsAbs(shared) {
		shared = filepath.Join("../../..", shared)
	}
	if _, err := os.Stat(filepath.Join(shared, "yang")); err != nil {
		t.Skipf("the public models are absent; set PLUMB_SHARED to the folder that holds yang/: %v", err)
	}
	return shared
}

// Read returns the models in a folder of the shared data.
func Read(t testing.TB, folder string, include, exclude []string) []schema.File {
	t.Helper()
	files, err := schemastore.ReadDir(Shared(t), folder, include, exclude)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

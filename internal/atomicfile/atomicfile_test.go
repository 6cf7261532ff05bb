package atomicfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/plumb-net/plumb/internal/atomicfile"
)

func TestAStrayFileDoesNotLendItsMode(t *testing.T) {
	name := filepath.Join(t.TempDir(), "token")
	if err := errors.Join(os.WriteFile(name+".tmp", nil, 0o600), os.Chmod(name+".tmp", 0o644), atomicfile.Write(name, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 || info.Size() != 3 {
		t.Errorf("got %v, %v", info, err)
	}
}

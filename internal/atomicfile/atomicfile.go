// Package atomicfile replaces small private files so that a reader, or a
// crash, sees the old content or the new. A file has one writer at a time.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Write returns once data is on disk under the name.
func Write(name string, data []byte) error {
	// With a fixed name, crashes leave at most one stray file behind.
	// Such a file may since have got a wider mode, so it is not used again.
	_ = os.Remove(name + ".tmp")
	f, err := os.OpenFile(name+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return Rename(f.Name(), name)
}

// Rename moves a file or folder, and returns once that is on disk.
func Rename(from, name string) error {
	if err := os.Rename(from, name); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(name))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

//go:build !unix

package controlplane

import (
	"io/fs"
	"os"
)

func ownerOf(fs.FileInfo) int { return os.Geteuid() }

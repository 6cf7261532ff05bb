package controlplane

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	archiveKind = "plumb backup"

	// archiveFormat covers the lines, and etcd's keys and values in them.
	archiveFormat = 1

	// maxLine leaves room for etcd's largest value, in base64.
	maxLine = 4 << 20
)

// A backup is lines of JSON under gzip, whose checksum tells damage: an
// archiveHead, and then a record for each object. It holds none of etcd's own
// files, so it outlives their formats.
type archiveHead struct {
	Kind       string    `json:"kind"`
	Format     int       `json:"format"`
	Created    time.Time `json:"created"`
	SecretsKey []byte    `json:"secretsKey"`
}

// A record is an object as etcd holds it, so a Secret is still encrypted.
type record struct {
	Key   string `json:"key"`
	Value []byte `json:"value"`
}

// A Summary describes a backup.
type Summary struct {
	Created time.Time
	Objects int
}

// writeArchive leaves the stream without its end if records fails, so that it
// cannot pass for a whole one.
func writeArchive(w io.Writer, st state, records func(func(record) error) error) error {
	packed := gzip.NewWriter(w)
	lines := json.NewEncoder(packed)
	head := archiveHead{archiveKind, archiveFormat, time.Now().UTC().Truncate(time.Second), st.SecretsKey}
	if err := lines.Encode(head); err != nil {
		return err
	}
	if err := records(func(r record) error { return lines.Encode(r) }); err != nil {
		return err
	}
	return packed.Close()
}

var errDamagedArchive = errors.New("the backup is damaged or cut short; use another")

// An archiveReader reads a backup whose head is sound.
type archiveReader struct {
	archiveHead
	lines *bufio.Scanner
}

func openArchive(r io.Reader) (*archiveReader, error) {
	errForeign := errors.New("this is not a file that 'plumb backup' wrote, or its start is damaged")
	unpacked, err := gzip.NewReader(r)
	if err != nil {
		return nil, errForeign
	}
	a := &archiveReader{lines: bufio.NewScanner(unpacked)}
	a.lines.Buffer(nil, maxLine)
	a.lines.Scan()
	// These are read alone first, since another format may have any shape.
	var id struct {
		Kind   string
		Format int
	}
	switch {
	case json.Unmarshal(a.lines.Bytes(), &id) != nil || id.Kind != archiveKind:
		return nil, errForeign
	case id.Format > archiveFormat:
		return nil, fmt.Errorf("the backup has format %d, and this plumb reads format %d; use the newer plumb that wrote it", id.Format, archiveFormat)
	case json.Unmarshal(a.lines.Bytes(), &a.archiveHead) != nil,
		a.Format != archiveFormat, len(a.SecretsKey) != secretsKeySize:
		return nil, errDamagedArchive
	}
	return a, nil
}

// each hands over the records. They are sound only if it then returns no error.
func (a *archiveReader) each(take func(record) error) (Summary, error) {
	s := Summary{Created: a.Created}
	for ; a.lines.Scan(); s.Objects++ {
		var r record
		if json.Unmarshal(a.lines.Bytes(), &r) != nil || !strings.HasPrefix(r.Key, keyPrefix+"/") {
			return s, errDamagedArchive
		}
		if err := take(r); err != nil {
			return s, err
		}
	}
	if err := a.lines.Err(); err != nil {
		return s, fmt.Errorf("%w (%w)", errDamagedArchive, err)
	}
	return s, nil
}

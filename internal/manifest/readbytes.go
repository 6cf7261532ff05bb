package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
)

// A File is the text of a file of manifests.
type File struct {
	Name string
	Text []byte
}

// ReadFiles finds files as Read does, and returns those that it could read, unparsed.
func ReadFiles(paths []string, recursive bool, stdin io.Reader) (all []File, err error) {
	err = eachFile(paths, recursive, stdin, func(f File) { all = append(all, f) })
	return all, err
}

func eachFile(paths []string, recursive bool, stdin io.Reader, visit func(File)) error {
	var errs []error
	seen := map[string]bool{}
	for _, path := range paths {
		if path == "" {
			errs = append(errs, errors.New("the name of a file is empty"))
			continue
		}
		files, err := filesIn(path, recursive)
		errs = append(errs, err)
		for _, file := range files {
			if seen[filepath.Clean(file)] {
				continue
			}
			seen[filepath.Clean(file)] = true
			if name, text, err := readFile(file, stdin); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
			} else {
				visit(File{name, text})
			}
		}
	}
	return errors.Join(errs...)
}

// maxSentValues is low, since a value may take 900 bytes of the operator's memory.
const maxSentValues = 400_000

// Parse is ReadPastFaults for files that are sent to the operator. Together they
// may hold maxSentValues, aliases counted as what they stand for.
func Parse(files ...File) (docs []Document, faults []*Fault, _ error) {
	values, size := 0, 0
	for _, f := range files {
		text, err := readText(bytes.NewReader(f.Text))
		if err == nil {
			err = checkSize(text, maxSentValues)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		found, bad := objectsIn(f.Name, text)
		for _, doc := range found {
			weigh(doc.Source.Value, &values, &size)
		}
		if docs, faults = append(docs, found...), append(faults, bad...); values > maxSentValues || size > MaxFileSize {
			return nil, nil, fmt.Errorf("the files hold over %d values or %d MiB of text; give fewer at a time", maxSentValues, MaxFileSize>>20)
		}
		if len(faults) > maxFaults {
			break
		}
	}
	return docs, faults, nil
}

func weigh(value any, values, size *int) {
	switch *values++; v := value.(type) {
	case string:
		*size += len(v)
	case []any:
		for _, item := range v {
			weigh(item, values, size)
		}
	case map[string]any:
		for name, member := range v {
			*size += len(name)
			weigh(member, values, size)
		}
	}
}

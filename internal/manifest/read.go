package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	// MaxFileSize is the most bytes that Read takes from one file.
	MaxFileSize = 64 << 20

	// maxNesting is how deep the maps and lists of a document may go.
	maxNesting = 256

	// maxFileValues bounds the memory that a file's objects hold, and maxValues
	// the far greater memory that one of its documents takes to parse.
	maxFileValues = 2_000_000
	maxValues     = 400_000

	// maxAliased is how many bytes the aliases of a file may stand for.
	maxAliased = 16 << 20

	// maxFaults is how many mistakes of a file are reported before reading stops.
	maxFaults = 100
)

// Document is one object in a file.
type Document struct {
	File   string // as given, or "stdin"
	Line   int    // where it starts
	Object *unstructured.Unstructured

	// Source holds the same values as Object, with their lines.
	Source Source
}

// Position returns "file:line".
func (d Document) Position() string { return fmt.Sprintf("%s:%d", d.File, d.Line) }

// Read returns the objects in YAML and JSON files, in order, with the values
// that kubectl would read. The path "-" is stdin. A folder stands for its
// *.yaml, *.yml and *.json files, and if recursive for its subfolders' too.
// Read returns everything or nothing, and its error covers every bad file.
func Read(paths []string, recursive bool, stdin io.Reader) ([]Document, error) {
	docs, faults, err := ReadPastFaults(paths, recursive, stdin)
	errs := []error{err}
	for _, f := range faults {
		errs = append(errs, f)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return docs, nil
}

// ReadPastFaults is Read for a checker: it returns the objects that it could
// read, and the mistakes beside them. Its error is about files that it could
// not read at all. A file that is named twice is read once.
func ReadPastFaults(paths []string, recursive bool, stdin io.Reader) (docs []Document, faults []*Fault, _ error) {
	err := eachFile(paths, recursive, stdin, func(f File) {
		found, bad := objectsIn(f.Name, f.Text)
		docs, faults = append(docs, found...), append(faults, bad...)
	})
	return docs, faults, err
}

func filesIn(path string, recursive bool) (files []string, err error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // Opening it gives the error.
	}
	// The separator makes the walk follow a root that is a symbolic link.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != root && !recursive:
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)):
			files = append(files, name)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: the folder has no .yaml, .yml or .json file", path)
	}
	return files, err
}

// readFile returns the name to call a file by, and its text.
func readFile(path string, stdin io.Reader) (name string, text []byte, err error) {
	if path == "-" {
		text, err = readText(stdin)
		return "stdin", text, err
	}
	f, err := os.Open(path)
	if err != nil {
		return path, nil, errors.Unwrap(err)
	}
	defer f.Close()
	text, err = readText(f)
	return path, text, err
}

func objectsIn(name string, text []byte) (docs []Document, _ []*Fault) {
	p := parse(text)
	for _, source := range p.documents {
		if nestedDeeper(source.Value, maxNesting) {
			p.refuse(source.Line, tooDeep)
		} else {
			docs = p.appendObjects(docs, name, source, "")
		}
	}
	for _, f := range p.faults {
		f.File = name
	}
	return docs, p.faults
}

// readText returns UTF-8 with no byte order mark and with LF line ends.
func readText(r io.Reader) ([]byte, error) {
	data, err := ReadAtMost(r, MaxFileSize)
	if err != nil {
		return nil, err
	}
	text, err := AsUTF8(data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("is not text in UTF-8 or UTF-16; save it as UTF-8")
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	return text, checkSize(text, maxFileValues)
}

// ReadAtMost reads all of r, unless it has more bytes than limit. A file that
// says so by its size is not read at all.
func ReadAtMost(r io.Reader, limit int64) ([]byte, error) {
	tooLarge := fmt.Errorf("is over the limit of %d MiB", limit>>20)
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil && info.Size() > limit {
			return nil, tooLarge
		}
	}
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, err
}

// AsUTF8 drops a byte order mark, and converts UTF-16. It leaves other bytes as they are.
func AsUTF8(data []byte) ([]byte, error) {
	if text, marked := bytes.CutPrefix(data, []byte("\ufeff")); marked {
		return text, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unmarkedEncoding(data).NewDecoder()), data)
	return text, err
}

// unmarkedEncoding tells the encoding of text with no byte order mark from its
// first character, which YAML requires to be ASCII then.
func unmarkedEncoding(data []byte) encoding.Encoding {
	switch {
	case len(data) >= 2 && data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case len(data) >= 2 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// appendObjects appends an object to docs, or its items if it is a List.
// Faults start with within, which says where it is in a List.
func (p *parsed) appendObjects(docs []Document, file string, source Source, within string) []Document {
	fields, isMap := source.Value.(map[string]any)
	object := &unstructured.Unstructured{Object: fields}
	_, isList := fields["items"].([]any)
	switch {
	case len(p.faults) > maxFaults:
	case !isMap:
		p.refuse(source.Line, within+"is not a Kubernetes object: want a map with apiVersion and kind")
	case object.GetAPIVersion() == "" || object.GetKind() == "":
		p.refuse(source.Line, within+"is not a Kubernetes object: apiVersion or kind is missing")
	case !strings.HasSuffix(object.GetKind(), "List") || !isList && (fields["items"] != nil || object.GetName() != ""):
		docs = append(docs, Document{File: file, Line: source.Line, Object: object, Source: source})
	default:
		for i, item := range source.Field("items").Items() {
			docs = p.appendObjects(docs, file, item, fmt.Sprintf("%sitems[%d] ", within, i))
		}
	}
	return docs
}

func nestedDeeper(value any, limit int) bool {
	if limit < 0 {
		return true
	}
	switch v := value.(type) {
	case map[string]any:
		for _, child := range v {
			if nestedDeeper(child, limit-1) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, func(child any) bool { return nestedDeeper(child, limit-1) })
	}
	return false
}

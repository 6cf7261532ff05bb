package graph

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"
)

const maxDataFile = 1 << 20

// data is a folder of graph data in OpenShift's format: which versions are in
// which channel, and which edges are blocked or have a risk.
type data struct {
	channels map[string]map[string]bool
	blocks   map[string][]block // by the version that they lead to
}

type block struct {
	from *regexp.Regexp
	risk *risk // nil if the edge is dropped
}

// readData returns all of a folder or nothing: without one of its files, a
// blocked edge would be open.
func readData(dir string) (*data, error) {
	d := &data{channels: map[string]map[string]bool{}, blocks: map[string][]block{}}
	err := errors.Join(
		checkDataVersion(filepath.Join(dir, "version")),
		eachDocument(filepath.Join(dir, "channels"), d.addChannel),
		eachDocument(filepath.Join(dir, "blocked-edges"), d.addBlock),
	)
	if err != nil {
		return nil, err
	}
	if len(d.channels) == 0 {
		return nil, fmt.Errorf("%s has no channel; each is a file such as channels/stable.yaml", dir)
	}
	return d, nil
}

func checkDataVersion(file string) error {
	var version string
	err := documentsIn(file, func(_ string, doc *yaml.Node) error { return doc.Decode(&version) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if major, _, _ := strings.Cut(version, "."); err == nil && major != "1" {
		return fmt.Errorf("%s: the graph data has format %.20q, and this plumb reads 1.x", file, version)
	}
	return err
}

// eachDocument visits the YAML files of a folder, which need not exist.
func eachDocument(dir string, visit func(file string, doc *yaml.Node) error) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	errs := []error{err}
	for _, entry := range entries {
		// Editors and mounted ConfigMaps keep their own files under a dot.
		if ext := strings.ToLower(filepath.Ext(entry.Name())); entry.Name()[0] != '.' && (ext == ".yaml" || ext == ".yml") {
			errs = append(errs, documentsIn(filepath.Join(dir, entry.Name()), visit))
		}
	}
	return errors.Join(errs...)
}

func documentsIn(file string, visit func(file string, doc *yaml.Node) error) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxDataFile+1))
	if err != nil {
		return err
	}
	if len(text) > maxDataFile {
		return fmt.Errorf("%s: is over the limit of %d MiB", file, maxDataFile>>20)
	}
	return visitDocuments(file, text, visit)
}

func visitDocuments(file string, text []byte, visit func(file string, doc *yaml.Node) error) error {
	decoder, found := yaml.NewDecoder(bytes.NewReader(text)), false
	for {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && found:
			return nil
		case errors.Is(err, io.EOF):
			return fmt.Errorf("%s: is empty; fill it in or delete it", file) // It may be half saved.
		case err != nil:
			return fmt.Errorf("%s: %s", file, plain(err.Error()))
		case doc.Content[0].ShortTag() == "!!null":
			continue
		}
		found = true
		if err := visit(file, doc.Content[0]); err != nil {
			return fmt.Errorf("%s:%d: %s", file, doc.Content[0].Line, plain(err.Error()))
		}
	}
}

type channelFile struct {
	Name     string
	Versions *[]string
}

func (d *data) addChannel(file string, doc *yaml.Node) error {
	var c channelFile
	if err := doc.Decode(&c); err != nil {
		return err
	}
	name := cmp.Or(c.Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	switch err := checkChannel(name); {
	case err != nil:
		return err
	case d.channels[name] != nil:
		return fmt.Errorf("channel %s is there twice", name)
	case c.Versions == nil:
		return errors.New(`"versions" is missing; an empty channel has "versions: []"`)
	}
	d.channels[name] = map[string]bool{}
	for _, version := range *c.Versions {
		if err := CheckVersion(version); err != nil {
			return fmt.Errorf("versions: %w", err)
		}
		d.channels[name][version] = true
	}
	return nil
}

type blockedEdgeFile struct {
	To, From           string
	URL, Name, Message string
	MatchingRules      []map[string]any `yaml:"matchingRules"`
}

func (d *data) addBlock(_ string, doc *yaml.Node) error {
	var e blockedEdgeFile
	if err := doc.Decode(&e); err != nil {
		return err
	}
	if e.To == "" || e.From == "" {
		return errors.New(`a blocked edge needs "to", a version, and "from", a regular expression such as .*`)
	}
	if err := CheckVersion(e.To); err != nil {
		return fmt.Errorf("to: %w", err)
	}
	from, err := regexp.Compile(e.From)
	if err != nil {
		return fmt.Errorf("from: %w", err)
	}
	b := block{from: from}
	if len(e.MatchingRules) > 0 {
		if e.Name == "" || e.Message == "" {
			return errors.New(`a risk needs "name" and "message"`)
		}
		b.risk = &risk{URL: e.URL, Name: e.Name, Message: e.Message}
		if b.risk.MatchingRules, err = json.Marshal(e.MatchingRules, json.Deterministic(true)); err != nil {
			return fmt.Errorf("matchingRules: %w", err)
		}
	}
	d.blocks[e.To] = append(d.blocks[e.To], b)
	return nil
}

package graph

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %q, want it to say %q", fmt.Sprint(got), want)
	}
}

// sketch makes a graph of words such as "1", "1>2" and, with a risk, "1?2". N stands for N.0.0.
func sketch(t testing.TB, text string) *Graph {
	b := newBuilder()
	for word := range strings.FieldsSeq(text) {
		ends := strings.FieldsFunc(word, func(r rune) bool { return r == '>' || r == '?' })
		for i := range ends {
			if ends[i] = long(ends[i]); b.nodes[ends[i]] == nil {
				must(t, b.addNode(Release{ends[i], "payload of " + ends[i]}, nil))
			}
		}
		switch {
		case strings.Contains(word, "?"):
			must(t, b.addEdge(ends[0], ends[1], &risk{Name: "Flap", Message: "BGP may flap"}))
		case len(ends) == 2:
			must(t, b.addEdge(ends[0], ends[1]))
		}
	}
	return b.graph("stable")
}

func long(version string) string {
	if version == "" || strings.Contains(version, ".") {
		return version
	}
	return version + ".0.0"
}

// drawn undoes sketch.
func drawn(g *Graph) string {
	var words []string
	for _, n := range g.nodes {
		for _, e := range n.edges {
			words = append(words, n.Version+map[bool]string{true: "?", false: ">"}[len(e.risks) > 0]+g.nodes[e.to].Version)
		}
	}
	return strings.ReplaceAll(strings.Join(words, " "), ".0.0", "")
}

// published returns the releases of a sketch.
func published(g *Graph) (releases []Published) {
	for _, n := range g.nodes {
		r := Published{Release: n.Release}
		for _, e := range n.edges {
			r.Next = append(r.Next, g.nodes[e.to].Version)
		}
		releases = append(releases, r)
	}
	return releases
}

func fixed(g *Graph) Origin {
	return FromReleases(func(context.Context) ([]Published, error) { return published(g), nil })
}

type files map[string]string

func (f files) writeTo(t *testing.T, dir string) string {
	for name, text := range f {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

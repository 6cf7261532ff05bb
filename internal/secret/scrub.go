package secret

import (
	"regexp"
	"strings"

	"github.com/plumb-net/plumb/internal/printable"
)

const (
	// MaxText is how many bytes of a text a Scrubber keeps.
	MaxText = 8 << 10

	// margin is how far it looks past that, to know a secret that the cut divides.
	margin = 1 << 10

	// window is the length from which a part of a secret is masked wherever it
	// is: a device may wrap, trim or cut what it quotes.
	window = 12

	// minCut is that length for the start of a secret, just before a text breaks off.
	minCut = 4

	// maxDepth is how many encodings may lie on top of each other, such as
	// JSON, in protobuf text, in a quoted string.
	maxDepth = 4

	mask = "***"
)

var (
	cryptText = regexp.MustCompile(`\$\w+\$[-+./=,$\w]+`)
	srosText  = regexp.MustCompile(srosForm)
	breakOff  = regexp.MustCompile(`\.\.\.|…|\z`)
)

// Scrubber returns a function that masks the given secrets, and anything shaped
// like a stored form, in the text of an error. It finds them under the escapes
// of JSON, XML, Go and protobuf text, and in base64. It is not safe for concurrent use.
func Scrubber(secrets []string) func(text string) string { return newScrubber(secrets).scrub }

func (s *scrubber) scrub(text string) string {
	top := plainLayer(text[:min(len(text), MaxText+margin)])
	s.masked = make([]bool, len(top.text))
	s.maskMatches(top, srosText)
	s.search(top, maxDepth, false)

	var b strings.Builder
	for i := range min(len(text), MaxText) {
		if !s.masked[i] {
			b.WriteByte(text[i])
		} else if i == 0 || !s.masked[i-1] {
			b.WriteString(mask)
		}
	}
	if len(text) > MaxText {
		b.WriteString("…")
	}
	return strings.ToValidUTF8(b.String(), "")
}

type scrubber struct {
	// parts holds the secrets that are shorter than a window, and every window of the others.
	parts  map[string]bool
	sizes  map[int]bool // of the parts
	starts map[string]bool

	masked []bool // by byte of the text
}

func newScrubber(secrets []string) *scrubber {
	s := &scrubber{parts: map[string]bool{}, sizes: map[int]bool{}, starts: map[string]bool{}}
	for _, text := range secrets {
		// A device has thousands of hashes, and their shape gives them away.
		if text = unmarked(text); cryptText.FindString(text) != text {
			s.add(text)
			s.add(strings.TrimSpace(text))
			s.add(printable.Line(text, len(text))) // as it stands in a driver's error
		}
	}
	return s
}

func (s *scrubber) add(text string) {
	size := min(len(text), window)
	if size == 0 {
		return
	}
	s.sizes[size] = true
	for i := 0; i+size <= len(text); i++ {
		s.parts[text[i:i+size]] = true
	}
	for n := minCut; n < size; n++ {
		s.starts[text[:n]] = true
	}
}

// search masks what l shows, and what it shows once it is decoded.
func (s *scrubber) search(l layer, depth int, inBase64 bool) {
	s.maskMatches(l, cryptText)
	s.maskParts(l)
	s.maskStarts(l)
	if depth == 0 {
		return
	}
	for _, e := range escapings {
		if inner, changed := l.decode(e); changed {
			s.search(inner, depth-1, inBase64)
		}
	}
	if !inBase64 {
		for skip := range base64Group {
			s.search(l.decodeBase64(skip), depth-1, true)
		}
	}
}

func (s *scrubber) maskMatches(l layer, shape *regexp.Regexp) {
	for _, at := range shape.FindAllStringIndex(l.text, -1) {
		s.mask(l, at[0], at[1])
	}
}

func (s *scrubber) maskParts(l layer) {
	for size := range s.sizes {
		for i := 0; i+size <= len(l.text); i++ {
			if s.parts[l.text[i:i+size]] {
				s.mask(l, i, i+size)
			}
		}
	}
}

func (s *scrubber) maskStarts(l layer) {
	for _, at := range breakOff.FindAllStringIndex(l.text, -1) {
		for n := minCut; n < window && n <= at[0]; n++ {
			if s.starts[l.text[at[0]-n:at[0]]] {
				s.mask(l, at[0]-n, at[0])
			}
		}
	}
}

// mask marks the bytes of the text that l.text[start:end] came from.
func (s *scrubber) mask(l layer, start, end int) {
	for i := l.from[start].start; i < l.from[end-1].end; i++ {
		s.masked[i] = true
	}
}

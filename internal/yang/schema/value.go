package schema

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"
)

// A fault is why a text is not a value. Unlike an error it costs nothing,
// which matters when a union tries one member after another.
type fault uint8

const (
	sound fault = iota
	malformed
	needsQuotes
	lostDigits
	tooPrecise
	outOfRange
	badLength
	badCharacter
	mismatch
)

func (t *Type) parse(text string, form Form) (string, fault) {
	if t.Kind != Union {
		return t.parseSimple(text, form)
	}
	canonical, fault := t.parseUnion(text, form)
	if form != Text || fault != sound || canonical == text {
		return canonical, fault
	}
	// What JSON made canonical must stay so in a path or in XML, which do not tell the
	// member: the string "007" would turn into the number 7.
	for _, hint := range [...]Form{Quoted, Number} {
		if kept, fault := t.parseUnion(text, hint); fault == sound && kept == text {
			return text, sound
		}
	}
	return canonical, sound
}

func (t *Type) parseUnion(text string, form Form) (string, fault) {
	for rank := range 3 {
		for _, m := range t.members {
			if m.rank(form) != rank {
				continue
			}
			if canonical, fault := m.parseSimple(text, form); fault == sound {
				return canonical, sound
			}
		}
	}
	return "", malformed
}

// rank orders a union's members: first those that JSON writes in this form.
func (t *Type) rank(form Form) int {
	native := Quoted
	switch t.Kind {
	case Int8, Int16, Int32, Uint8, Uint16, Uint32:
		native = Number
	case Boolean:
		native = Bool
	default:
	}
	switch {
	case form == Text, form == native:
		return 0
	case form == Number && t.Kind <= Decimal64:
		return 1
	}
	return 2
}

func (t *Type) parseSimple(text string, form Form) (string, fault) {
	switch {
	case t.Kind <= Decimal64:
		return t.parseNumber(text, form)
	case t.Kind == Boolean:
		return text, unless(text == "true" || text == "false", malformed)
	case t.Kind == Empty:
		return text, unless(text == "", malformed)
	case form == Number && !isPlainInteger(text):
		return "", needsQuotes
	case t.Kind == Enumeration:
		_, known := t.positions[text]
		if !known && form == Bool {
			return "", needsQuotes
		}
		return text, unless(known, malformed)
	case form == Bool:
		return "", needsQuotes
	}
	switch t.Kind {
	case Bits:
		return t.parseBits(text)
	case Binary:
		return t.parseBinary(text)
	case IdentityRef:
		if id := t.identities.find(text, t.home); id != nil {
			return id.qualified, sound
		}
		return "", malformed
	case InstanceIdentifier:
		return parseInstancePath(text)
	default:
		return t.parseString(text)
	}
}

func unless(ok bool, otherwise fault) fault {
	if ok {
		return sound
	}
	return otherwise
}

func (t *Type) parseString(text string) (string, fault) {
	if fault := t.checkString(text); fault != sound || t.notation.isNormal(text) {
		return text, fault
	}
	// The canonical text goes to devices, so it too must fit the model.
	for _, spelling := range t.notation.spellings(text) {
		if spelling == text || t.checkString(spelling) == sound {
			return spelling, sound
		}
	}
	return text, sound
}

func (t *Type) checkString(text string) fault {
	switch {
	case forbiddenAt(text) >= 0:
		return badCharacter
	case !t.allowed.contain(count(utf8.RuneCountInString(text))):
		return badLength
	}
	return unless(t.violated(text) == nil, mismatch)
}

// violated returns the first pattern that refuses text, or nil.
func (t *Type) violated(text string) *restriction {
	for i, p := range t.patterns {
		if p.re.Matches(text) == p.inverted {
			return &t.patterns[i]
		}
	}
	return nil
}

// forbiddenAt returns the offset of the first thing that a YANG string may not hold, or -1.
func forbiddenAt(text string) int {
	for i, r := range text {
		control := r < ' ' && r != '\t' && r != '\n' && r != '\r'
		nonCharacter := r >= 0xFDD0 && r <= 0xFDEF || r&0xFFFE == 0xFFFE
		if control || nonCharacter || r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD") {
			return i
		}
	}
	return -1
}

func (t *Type) parseBits(text string) (string, fault) {
	ordered, size := true, -1
	var next int64
	for name := range strings.FieldsSeq(text) {
		position, known := t.positions[name]
		if !known {
			return "", malformed
		}
		ordered = ordered && position >= next && (size < 0 || text[size] == ' ')
		next, size = position+1, size+1+len(name)
	}
	if ordered && max(size, 0) == len(text) {
		return text, sound
	}
	names := strings.Fields(text)
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(t.positions[a], t.positions[b]) })
	return strings.Join(slices.Compact(names), " "), sound
}

func (t *Type) parseBinary(text string) (string, fault) {
	size, canonical, ok := measureBase64(text)
	switch {
	case !ok:
		return "", malformed
	case !t.allowed.contain(count(size)):
		return "", badLength
	case canonical:
		return text, sound
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(text), ""), "="))
	return base64.StdEncoding.EncodeToString(data), unless(err == nil, malformed)
}

// measureBase64 returns the size of the data, without decoding it. It allows white space, as in wrapped lines.
func measureBase64(text string) (size int, canonical, ok bool) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var digits, padding, last int
	for i := range len(text) {
		switch c := text[i]; c {
		case ' ', '\t', '\n', '\r':
		case '=':
			padding++
		default:
			if last = strings.IndexByte(alphabet, c); last < 0 || padding > 0 {
				return 0, false, false
			}
			digits++
		}
	}
	if padding > 2 || (digits+padding)%4 != 0 {
		return 0, false, false
	}
	unusedBits := last & (1<<(2*padding) - 1)
	return digits * 6 / 8, digits+padding == len(text) && unusedBits == 0, true
}

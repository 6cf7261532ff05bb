package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxShown  = 64 // bytes of a value in a message
	maxListed = 8  // names or reasons in a message
)

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

func quote(text string) string { return strconv.Quote(shorten(text, maxShown)) }

func (t *Type) limits() string { return shorten(t.allowed.format(t.FractionDigits), 4*maxShown) }

// explain puts a fault into words.
func (t *Type) explain(text string, form Form, f fault) error {
	shown := quote(text)
	if _, numeric := splitNumeral(text); numeric && (form == Number || t.Kind <= Decimal64) || form == Bool && isIdentifier(text) {
		shown = shorten(text, maxShown)
	}
	return errors.New(shown + " " + t.reason(text, form, f))
}

// reason completes a sentence whose subject is the value.
func (t *Type) reason(text string, form Form, f fault) string {
	switch f {
	case needsQuotes:
		if form == Bool {
			return "is a boolean where text is needed; quote it"
		}
		return "is a number where text is needed; quote it"
	case lostDigits:
		return "has lost digits as a number; quote it"
	case tooPrecise:
		if t.Kind == Decimal64 {
			return fmt.Sprintf("has more than %d fraction digits", t.FractionDigits)
		}
		return "is not a whole number"
	case outOfRange:
		if n, _ := splitNumeral(text); form == Number && t.is64Bit() && n.isInexact() && !t.inBase(text) {
			return "is outside " + t.limits() + "; if it was rounded on the way, quote it"
		}
		return "is outside " + t.limits()
	case badLength:
		length := utf8.RuneCountInString(text)
		if t.Kind == Binary {
			length, _, _ = measureBase64(text)
		}
		return fmt.Sprintf("has length %d, outside %s", length, t.limits())
	case badCharacter:
		r, _ := utf8.DecodeRuneInString(text[forbiddenAt(text):])
		if r == utf8.RuneError {
			return "is not UTF-8"
		}
		return fmt.Sprintf("holds the character %U, which YANG forbids", r)
	case mismatch:
		return t.mismatchReason(t.violated(text))
	default:
		return t.malformedReason(text, form)
	}
}

func (t *Type) mismatchReason(p *restriction) string {
	switch message := argument(p.statement, "error-message"); {
	case message != "":
		return "is refused: " + shorten(strings.Join(strings.Fields(message), " "), 4*maxShown)
	case p.inverted:
		return "matches the forbidden pattern '" + shorten(p.Argument, maxShown) + "'"
	case len(p.Argument) > maxShown && t.Name != "string":
		return "is not a valid " + t.Name
	}
	return "does not match the pattern '" + shorten(p.Argument, 2*maxShown) + "'"
}

func (t *Type) malformedReason(text string, form Form) string {
	if slices.ContainsFunc(t.withheld, func(name string) bool {
		return name == text || t.Kind == Bits && slices.Contains(strings.Fields(text), name)
	}) {
		return "needs a feature that the device lacks"
	}
	switch t.Kind {
	case Decimal64:
		return "is not a decimal number"
	case Boolean:
		return "is not true or false"
	case Empty:
		return "is a value, but an empty leaf has none"
	case Binary:
		return "is not base64"
	case InstanceIdentifier:
		return "is not a path such as /module:list[key='value']/leaf"
	case Enumeration:
		return "is not one of " + t.listNames(text)
	case Bits:
		names := strings.Fields(text)
		unknown := names[slices.IndexFunc(names, func(name string) bool { _, ok := t.positions[name]; return !ok })]
		return "has the bit " + quote(unknown) + ", which is not one of " + t.listNames(unknown)
	case IdentityRef:
		return t.identities.reason(text)
	case Union:
		return t.unionReason(text, form)
	default:
		return "is not a whole number"
	}
}

func (t *Type) listNames(wrong string) string {
	names := slices.Sorted(maps.Keys(t.positions))
	return list(names, ", ") + DidYouMean(wrong, names)
}

func list(items []string, separator string) string {
	if len(items) > maxListed {
		return strings.Join(items[:maxListed], separator) + separator + "…"
	}
	return strings.Join(items, separator)
}

func (s *identitySet) reason(text string) string {
	_, name := splitName(text)
	var namesakes []string
	for _, id := range s.spellings[name] {
		namesakes = append(namesakes, strconv.Quote(id.qualified))
	}
	slices.Sort(namesakes)
	if len(s.spellings[text]) > 1 {
		return "is ambiguous; write " + list(namesakes, " or ")
	}
	reason := "is not an identity derived from " + s.bases
	if len(namesakes) > 0 {
		return reason + "; did you mean " + list(namesakes, " or ") + "?"
	}
	return reason + DidYouMean(name, slices.Collect(maps.Keys(s.spellings)))
}

func (t *Type) unionReason(text string, form Form) string {
	var reasons []string
	for _, m := range t.members {
		_, f := m.parseSimple(text, form)
		if reason := m.reason(text, form, f); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return "fits no member of " + t.Name + ": it " + list(reasons, ", and ")
}

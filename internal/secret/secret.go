// Package secret relates the text that is written to a sensitive leaf to the
// form in which a device gives it back, and keeps both out of messages.
//
// Forms are known by their shape alone. Throughout, "intended" is the text
// that is written: clear text, "$0$" and clear text, or a stored form.
//
// Every function is pure and safe for concurrent use. Check is costly, so
// callers run it away from anything that must stay prompt, and remember its
// answer. Scrubber is for errors. The others are cheap enough to call for every
// secret on every pass.
package secret

import (
	"regexp"
	"strings"
)

// A Form is how a stored text relates to the intended one.
type Form uint8

// The forms.
const (
	Other     Form = iota // another text, which may or may not stand for the intended one
	Same                  // the intended text
	Checkable             // a form that Check can compare with the clear text
	Opaque                // evidently a device's form of some secret, which cannot be checked
	Hidden                // a placeholder for a value that the device does not show
)

const (
	// clearPrefix marks clear text in a crypt-hash (RFC 7317).
	clearPrefix = "$0$"

	// clearType marks it where a value starts with Cisco's type number.
	clearType = "0 "
)

// placeholder does not match a lone star, which is the hash of a locked account.
var placeholder = regexp.MustCompile(`(?i)^\s*(?:\*{3,}|` +
	`/\*\s*secret-data\s*\*/|##\s*secret-data|` +
	`[<\[(*]+\s*(?:hidden|removed|redacted|masked|suppressed|secret|secret[- ](?:data|hidden))\s*[>\])*]+)\s*$`)

// FormOf tells how stored relates to intended. It computes no hash.
// An intended text that is itself a hash is never Checkable or Opaque.
func FormOf(intended, stored string) Form {
	form, _ := relate(intended, stored)
	return form
}

// Check reports whether stored is a form of intended, which only a Same or a
// Checkable one can be. It may take a second or two, and MaxMemory bytes.
func Check(intended, stored string) (match bool) {
	form, verify := relate(intended, stored)
	if form != Checkable {
		return form == Same
	}
	// The text comes from a device, and must not bring the process down.
	defer func() {
		if recover() != nil {
			match = false
		}
	}()
	// A leaf that knows no such mark takes it as part of the password.
	text := unmarked(intended)
	return verify(text) || text != intended && verify(intended)
}

// IsHash reports whether text is unmistakably a stored form, whether or not it
// can be checked. Cisco's type 7 without its number is not: a password may well look like it.
func IsHash(text string) bool {
	_, known := parseHash(text, 0)
	return known
}

// Blank reports whether stored tells nothing: it is empty, or a placeholder.
func Blank(stored string) bool { return stored == "" || placeholder.MatchString(stored) }

// A verifier reports whether one stored form was made from a clear text.
type verifier func(text string) bool

func is(want string) verifier {
	return func(text string) bool { return text == want }
}

// relate returns a verifier with a form that is Checkable.
func relate(intended, stored string) (Form, verifier) {
	switch {
	case same(intended, stored):
		return Same, nil
	case placeholder.MatchString(stored):
		return Hidden, nil
	case IsHash(intended):
		return Other, nil
	}
	if verify, known := parseHash(stored, len(intended)); verify != nil {
		return Checkable, verify
	} else if known {
		return Opaque, nil
	}
	if text := unmarked(stored); text != stored {
		return Checkable, is(text)
	}
	// Much hex has the shape of type 7, but little of it decodes to text.
	if text, ok := decodeCisco7(stored); ok && (isPlainASCII(text) || text == unmarked(intended)) {
		return Checkable, is(text)
	}
	return Other, nil
}

func same(intended, stored string) bool {
	if intended == stored {
		return true
	}
	// With and without the prefix, a hash stands for two different passwords.
	text := strings.TrimPrefix(intended, clearPrefix)
	return text == strings.TrimPrefix(stored, clearPrefix) && !IsHash(text)
}

// unmarked returns text without the mark that says it is clear.
func unmarked(text string) string {
	if rest, ok := strings.CutPrefix(text, clearPrefix); ok {
		return rest
	}
	return strings.TrimPrefix(text, clearType)
}

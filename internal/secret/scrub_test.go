package secret

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

func unquoted(text string) string {
	return text[strings.Index(text, `"`)+1 : strings.LastIndex(text, `"`)]
}

func perUnit[T any](format string, units []T) string {
	var b strings.Builder
	for _, u := range units {
		fmt.Fprintf(&b, format, u)
	}
	return b.String()
}

var encoders = map[string]func(string) string{
	"plain": func(s string) string { return s },
	"json": func(s string) string {
		data, _ := json.Marshal(s)
		return unquoted(string(data))
	},
	"json with slashes": func(s string) string { return strings.ReplaceAll(unquoted(strconv.Quote(s)), "/", `\/`) },
	"json in ASCII":     func(s string) string { return perUnit(`\u%04X`, utf16.Encode([]rune(s))) },
	"go":                func(s string) string { return unquoted(strconv.Quote(s)) },
	"go in ASCII":       func(s string) string { return unquoted(strconv.QuoteToASCII(s)) },
	"protobuf":          func(s string) string { return unquoted(prototext.Format(wrapperspb.Bytes([]byte(s)))) },
	"protobuf in octal": func(s string) string { return perUnit(`\%03o`, []byte(s)) },
	"xml": func(s string) string {
		var b strings.Builder
		_ = xml.EscapeText(&b, []byte(s))
		return b.String()
	},
	"xml by name":   strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;").Replace,
	"xml by number": func(s string) string { return perUnit("&#x%x;", []rune(s)) },
	"html":          html.EscapeString,
}

var awkward = []string{"hush", `a"b\c/d`, "<é&'密'>🔑", `&amp;\n`, "two\nlines\t", horse + `"<&>\` + horse}

func scrubs(t *testing.T, what, text, want string, secrets ...string) {
	t.Helper()
	if got := Scrubber(secrets)(text); got != want {
		t.Errorf("%s: %.200q becomes %.200q, want %.200q", what, text, got, want)
	}
}

func TestScrubSeesThroughEscapes(t *testing.T) {
	for _, secret := range awkward {
		for inner, first := range encoders {
			for outer, second := range encoders {
				scrubs(t, inner+" in "+outer, "no: ("+second(first(secret))+") at 1", "no: (***) at 1", secret)
			}
		}
		deep := encoders["go"](encoders["protobuf"](encoders["xml"](encoders["json"](secret))))
		scrubs(t, "four deep", "("+deep+")", "(***)", secret)
	}
}

func TestScrubSeesThroughBase64(t *testing.T) {
	for _, secret := range awkward {
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			for _, around := range []string{"%s", "a%s", "ab%s.", `{"password": "%s"}`} {
				for _, text := range []string{secret, encoders["json"](secret)} {
					encoded := encoding.EncodeToString(fmt.Appendf(nil, around, text))
					scrubs(t, "bare", "no: "+encoded+".", "no: ***.", secret)
					scrubs(t, "after a word", "no: val"+encoded+".", "no: ***.", secret)
					scrubs(t, "wrapped and quoted", `"`+encoded[:5]+`\n`+encoded[5:]+`"`, `"***"`, secret)
				}
			}
		}
	}
}

func TestScrub(t *testing.T) {
	const key = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\nAQEFAASCBKcwggSjAgEAAoIB\n"
	for _, c := range []struct {
		text, want string
		secrets    []string
	}{
		{`/system/user[name=ops]/password: "a\b" &c; costs $5`, `/system/user[name=ops]/password: "a\b" &c; costs $5`, []string{"", "password123"}},
		{"one hush, two hush-more", "one ***, two ***", []string{"hush", "hush-more"}},
		{"abcdef", "***", []string{"abcd", "cdef"}},
		{"bad password hush", "bad password ***", []string{"$0$hush"}},
		{"bad password hush.", "bad password ***.", []string{"hush\n"}},
		{"got " + horse[:13] + "; too long", "got ***; too long", []string{horse}},
		{`got "tr0ub..."`, `got "***..."`, []string{horse}},
		{"got tr0ub", "got ***", []string{horse}},
		{"line 3: AQEFAASCBKcwggSjAgEAAoIB.", "line 3:***.", []string{key}},
		{"had " + horse512 + " and " + aes + ";", "had *** and ***;", nil},
		{"had " + strings.ReplaceAll(horse512, "/", `\/`), "had ***", []string{horse512}},
		{"had $1$s@l:t$O5XAJBaaUtnXuoGjlkoln0.", "had ***.", []string{"$1$s@l:t$O5XAJBaaUtnXuoGjlkoln0"}},
		{"had e7LLrx1yGbeDqkIMqA6Ddq8mYg== hash2.", "had ***.", nil},
		{"had 070C285F4D06.", "had ***.", []string{"070C285F4D06"}},
	} {
		scrubs(t, "text", c.text, c.want, c.secrets...)
	}
}

func TestScrubCutsALongTextAndShowsNothingAtTheCut(t *testing.T) {
	start := strings.Repeat(" ", MaxText-2)
	if got := Scrubber([]string{horse})(start + horse + strings.Repeat(`\&amp;`, 1<<20)); got != start+"***…" {
		t.Errorf("it has %d bytes, and ends in %q", len(got), got[len(got)-20:])
	}
}

func FuzzScrub(f *testing.F) {
	f.Add(`\ud83d\udd11\x\777&#x110000;&nbsp;QUJD`+"\r\nRA", `a"é`)
	f.Fuzz(func(t *testing.T, around, middle string) {
		secret := "hush" + middle + "hush"
		if len(around)+len(middle) > 256 {
			return
		}
		for _, text := range []string{secret, strconv.Quote(secret)} {
			got := Scrubber([]string{secret})(around + " " + text + " " + around)
			if strings.Count(got, "hush") > 2*strings.Count(strings.ToValidUTF8(around, ""), "hush") || !utf8.ValidString(got) {
				t.Fatalf("%q is left", got)
			}
		}
	})
}

func BenchmarkScrub(b *testing.B) {
	text := strings.Repeat(`{\\\"password\\\": \"aGVsbG8gXG4gJmFtcDs=&amp;amp;lt;\"}`, 1000)
	for b.Loop() {
		Scrubber(awkward)(text)
	}
}

func TestASecretIsMaskedOnceItsBlanksAreTidied(t *testing.T) {
	for _, text := range []string{"red  fox", "red\tfox", "red\r\nfox\n", "red\u00a0fox"} {
		if got := Scrubber([]string{text})("bad value red fox here"); got != "bad value *** here" {
			t.Errorf("with the secret %q: %s", text, got)
		}
	}
	if got := Scrubber([]string{"caf\xe91"})("bad login caf?1 here"); got != "bad login *** here" {
		t.Errorf("with a secret in Latin-1: %s", got)
	}
}

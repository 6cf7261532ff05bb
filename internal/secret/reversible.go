package secret

import (
	"encoding/hex"
	"math/rand/v2"
	"strconv"
	"strings"
)

const cisco7Key = "dsfd;kfoA,.iyewrkldJKDHSUBsgvca69834ncxv9873254k;fg87"

// decodeCisco7 reads type 7: two decimal digits that give an offset into a
// fixed key, then the text XOR that key, in hex.
func decodeCisco7(stored string) (string, bool) {
	if len(stored) < 4 {
		return "", false
	}
	offset, err := strconv.ParseUint(stored[:2], 10, 8)
	if err != nil || int(offset) >= len(cisco7Key) {
		return "", false
	}
	text, err := hex.DecodeString(stored[2:])
	if err != nil {
		return "", false
	}
	for i := range text {
		text[i] ^= cisco7Key[(int(offset)+i)%len(cisco7Key)]
	}
	return string(text), true
}

func isPlainASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// The alphabet of Junos's $9$ has four families. That of the first letter
// tells how many letters of padding follow it.
var (
	junosFamilies = [...]string{"QzF3n6/9CAtpu0O", "B1IREhcSyrleKvMW8LXx", "7N-dVbwsY2g4oaJZGUDj", "iHkq.mPf5T"}
	junosAlphabet = strings.Join(junosFamilies[:], "")
	junosWeights  = [...][]int{{1, 4, 32}, {1, 16, 32}, {1, 8, 32}, {1, 64}, {1, 32}, {1, 4, 16, 128}, {1, 32, 64}}
)

// Junos9 returns one of the spellings of text as Junos's $9$. It is for simulators.
func Junos9(text string, seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 0))
	return junos9(text, r.IntN(len(junosAlphabet)), r)
}

// junos9 spells text as a device may: from any first letter, with any padding.
func junos9(text string, first int, r *rand.Rand) string {
	out := []byte{junosAlphabet[first]}
	for i, family := range junosFamilies {
		if strings.IndexByte(family, out[0]) >= 0 {
			for range 3 - i {
				out = append(out, junosAlphabet[r.IntN(len(junosAlphabet))])
			}
		}
	}
	at := first
	for i, b := range []byte(text) {
		weights := junosWeights[i%len(junosWeights)]
		gaps, left := make([]int, len(weights)), int(b)
		for j := len(weights) - 1; j >= 0; j-- {
			gaps[j], left = left/weights[j], left%weights[j]
		}
		for _, gap := range gaps {
			at = (at + gap + 1) % len(junosAlphabet)
			out = append(out, junosAlphabet[at])
		}
	}
	return "$9$" + string(out)
}

// decodeJunos9 reads $9$, in which each byte is a weighted sum of the gaps
// between successive letters. The weights repeat every seven bytes.
func decodeJunos9(stored string) (string, bool) {
	rest, ok := strings.CutPrefix(stored, "$9$")
	if !ok || rest == "" || strings.Trim(rest, junosAlphabet) != "" {
		return "", false
	}
	at := strings.IndexByte(junosAlphabet, rest[0])
	for i, family := range junosFamilies {
		if strings.IndexByte(family, stored[3]) >= 0 {
			rest = rest[min(len(rest), len(junosFamilies)-i):]
		}
	}
	var text []byte
	for rest != "" {
		weights := junosWeights[len(text)%len(junosWeights)]
		if len(rest) < len(weights) {
			return "", false
		}
		sum := 0
		for i, weight := range weights {
			next := strings.IndexByte(junosAlphabet, rest[i])
			sum += weight * ((next - at - 1 + len(junosAlphabet)) % len(junosAlphabet))
			at = next
		}
		if sum > 0xff {
			return "", false
		}
		text, rest = append(text, byte(sum)), rest[len(weights):]
	}
	return string(text), len(text) > 0
}

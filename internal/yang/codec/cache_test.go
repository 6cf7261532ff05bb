package codec

import (
	"strconv"
	"testing"
)

func TestANumberKeepsItsSpelling(t *testing.T) {
	texts := []string{"00", "007", "0000", "00000", "-1", "-0", "1.5", "1e3", "18446744073709551615"}
	for n := range 10100 {
		texts = append(texts, strconv.Itoa(n))
	}
	for _, text := range texts {
		if got := numberText([]byte(text)); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

package deviation

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
)

// Stored is a Deviation as the API has it. It is never changed once made.
type Stored struct {
	Name       string
	UID        string
	Generation int64

	// Recorded is the annotation that lists the entries as plumb wrote them.
	Recorded string
	Entries  map[string]Entry

	// Deleted says that a user has deleted the Deviation, and plumb holds it.
	Deleted bool
}

// An Entry is drift as a Deviation shows it. The values are JSON, or nil.
type Entry struct {
	Reason          Reason
	Sensitive       bool
	Intended, Value []byte
	Since, Expires  time.Time
	ChangedBy       string
}

// A digest is a short keyed hash, which tells nothing to one without the ledger.
type digest string

func sum(key ledger.Key, parts ...string) digest {
	mac := hmac.New(sha256.New, key[:])
	for _, p := range parts {
		fmt.Fprintf(mac, "%d:%s", len(p), p)
	}
	return digest(base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:9]))
}

// A mark is plumb's own note of one entry. A user's verdict is whatever
// separates the spec from the marks.
type mark struct {
	value  digest // of what the device had
	shown  digest // of the entry's value field
	serial int64  // tells this recording from another of the same value
}

// restMark stands in for the path of all the drift that did not fit.
const restMark digest = "rest"

func pathDigest(key ledger.Key, text string) digest { return sum(key, "path", text) }

func valueDigest(key ledger.Key, dr *Drift) digest {
	return sum(key, "value", dr.Text, string(dr.Reason), string(codec.Encode(dr.value)))
}

func shownDigest(key ledger.Key, value []byte) digest {
	return sum(key, "shown", normalJSON(value))
}

func restDigest(key ledger.Key, rest []*Drift) digest {
	parts := make([]string, len(rest))
	for i, dr := range rest {
		parts[i] = string(valueDigest(key, dr))
	}
	slices.Sort(parts)
	return sum(key, parts...)
}

// normalJSON returns a spelling of data that survives a trip through the API.
func normalJSON(data []byte) string {
	var v any
	if json.Unmarshal(data, &v) != nil {
		return string(data)
	}
	out, err := json.Marshal(v)
	if err != nil {
		return string(data)
	}
	return string(out)
}

// The annotation is "v1 SEAL SEQUENCE PATH.VALUE.SHOWN.SERIAL …". The seal
// covers the rest and the Deviation's name, so that an annotation that is cut,
// edited or copied says nothing.
const recordedVersion = "v1"

func formatMarks(key ledger.Key, name string, sequence int64, marks map[digest]mark) string {
	fields := []string{strconv.FormatInt(sequence, 10)}
	for _, at := range slices.Sorted(maps.Keys(marks)) {
		m := marks[at]
		fields = append(fields, fmt.Sprintf("%s.%s.%s.%d", at, m.value, m.shown, m.serial))
	}
	return fmt.Sprintf("%s %s %s", recordedVersion, sum(key, "seal", name, strings.Join(fields, " ")), strings.Join(fields, " "))
}

// parseMarks returns nil unless plumb wrote the annotation under this key.
func parseMarks(key ledger.Key, s *Stored) map[digest]mark {
	fields := strings.Fields(s.Recorded)
	if len(fields) < 3 || fields[0] != recordedVersion || digest(fields[1]) != sum(key, "seal", s.Name, strings.Join(fields[2:], " ")) {
		return nil
	}
	marks := map[digest]mark{}
	for _, field := range fields[3:] {
		parts := strings.Split(field, ".")
		serial, err := strconv.ParseInt(parts[len(parts)-1], 10, 64)
		if len(parts) != 4 || err != nil {
			return nil
		}
		marks[digest(parts[0])] = mark{digest(parts[1]), digest(parts[2]), serial}
	}
	return marks
}

// LedgerSequence returns the sequence number that the ledger had when a
// Deviation's annotation was written, or 0 if it does not say.
func LedgerSequence(recorded string) int64 {
	fields := strings.SplitN(recorded, " ", 4)
	if len(fields) < 3 || fields[0] != recordedVersion {
		return 0
	}
	sequence, _ := strconv.ParseInt(fields[2], 10, 53)
	return sequence
}

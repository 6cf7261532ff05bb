package offline

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var mutants = flag.Int("mutants", 150, "how many damaged manifests to try")

var (
	tokens   = regexp.MustCompile(`[\w./=-]+|(?s).`)
	splinter = []string{"", "null", "{}", "[]", "[null]", "on", "010", "1.10", "*port", "&port ", "<<", "\n", "- ", ": ", `"`, "/", "name", "id", "value", "valueFrom", "{name: e0}", "[{}]"}
)

func TestEveryErrorInADamagedManifestHasItsLine(t *testing.T) {
	models, random := modelFolder(t), rand.New(rand.NewPCG(1, 2))
	rows := slices.Concat(readTable(t, "validate.yaml"), readTable(t, "plan.yaml"), readTable(t, "secrets.yaml"), readTable(t, "sets.yaml"))
	for range *mutants {
		request, _ := rows[random.IntN(len(rows))].request(t, models)
		original, err := os.ReadFile(request.Files[0])
		must(t, err)
		parts := tokens.FindAllString(string(original)+"\n", -1)
		for range 1 + random.IntN(3) {
			// A word in place of a word is likelier to get past the parser.
			i := random.IntN(len(parts))
			for i < len(parts)-1 && len(parts[i]) == 1 {
				i++
			}
			parts[i] = splinter[random.IntN(len(splinter))]
		}
		text := strings.Join(parts, "")
		must(t, os.WriteFile(request.Files[0], []byte(text), 0o600))
		for _, question := range []func(Request) (*Report, error){Validate, Diff, Plan} {
			report, err := question(request)
			if err != nil {
				continue
			}
			for _, p := range slices.Concat(report.Errors, report.Unchecked) {
				file, _ := os.ReadFile(p.File)
				if p.Line < 1 || p.Line > 1+bytes.Count(file, []byte("\n")) || p.Message == "" {
					t.Fatalf("got %q for:\n%s", p, text)
				}
			}
		}
	}
}

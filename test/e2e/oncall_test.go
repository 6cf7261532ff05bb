package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The script has each command of the docs' story, in the same order.
func TestTheOnCallStory(t *testing.T) {
	const script = "test/e2e/testdata/lab/on-call.txtar"
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(Root(t), name))
		must(t, err)
		return string(text)
	}
	story, _, _ := strings.Cut(read("docs/on-call.md"), "\n## plumb promote")
	commands := regexp.MustCompile(`(?m)^plumb [^#>\n]*`).FindAllString(story, -1)
	if len(commands) < 2 {
		t.Fatal("the docs tell no story")
	}
	rest := strings.ReplaceAll(read(script), "hush-hush", "s3cret")
	for _, command := range commands[1:] { // The first starts the lab.
		var found bool
		if _, rest, found = strings.Cut(rest, strings.TrimSpace(command)+"\n"); !found {
			t.Fatalf("the script does not go on with: %s", command)
		}
	}
	Run(t, script, Lab)
}

// Reference writes the pages on the kinds and the commands into the folder that
// it is given, from the CRDs and the help texts. It runs on one goroutine.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
)

const notice = "<!-- Written by make generate. Edit the Go source, not this page. -->\n\n"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: reference FOLDER")
	}
	write := func(name, page string) error {
		return os.WriteFile(filepath.Join(os.Args[1], name), []byte(notice+page), 0o644)
	}
	kinds, err := kindsPage()
	if err == nil {
		err = errors.Join(write("kinds.md", kinds), write("commands.md", commandsPage()))
	}
	if err != nil {
		log.Fatal(err)
	}
}

var markup = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`, "$", `\$`, "|", `\|`)

// prose puts plain text on one line of Markdown. What is in backquotes stays code.
func prose(text string) string {
	parts := strings.Split(strings.Join(strings.Fields(text), " "), "`")
	for i := range parts {
		if i%2 == 0 {
			parts[i] = markup.Replace(parts[i])
		} else {
			parts[i] = strings.ReplaceAll(parts[i], "|", `\|`)
		}
	}
	return strings.Join(parts, "`")
}

func row(cells ...string) string {
	for i := range cells {
		cells[i] = prose(cells[i])
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func header(names ...string) string {
	return "\n" + row(names...) + strings.Repeat("|---", len(names)) + "|\n"
}

// Command crdunion makes generated CRDs take exactly one of value and
// valueFrom in each item of config. controller-gen can only say so in CEL, which cannot
// see a value that has no type.
package main

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
)

// item matches the end of an item's schema, at any depth.
var item = regexp.MustCompile(`(?m)^( +)required:\n +- path\n +type: object\n +maxItems: 10000\n`)

const union = "${1}oneOf:\n${1}- required: [value]\n${1}- required: [valueFrom]\n${0}"

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "crdunion:", err)
		os.Exit(1)
	}
}

func run(files []string) error {
	for _, file := range files {
		crd, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if found, want := len(item.FindAll(crd, -1)), bytes.Count(crd, []byte(" valueFrom:\n")); found != want {
			return fmt.Errorf("%s: found the ends of %d of its %d schemas of items", file, found, want)
		}
		if err := os.WriteFile(file, item.ReplaceAll(crd, []byte(union)), 0o644); err != nil {
			return err
		}
	}
	return nil
}

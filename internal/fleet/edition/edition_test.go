package edition

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func catalog() Catalog {
	return Catalog{
		Features: []Feature{{Name: "lldp"}, {Name: "telnet", Deprecated: "use ssh"}, {Name: "ntp"}},
		Editions: []Edition{
			{Name: "one", Enable: []string{"telnet", "ntp"}},
			{Name: "two", Enable: []string{"lldp"}, Disable: []string{"telnet"}},
			{Name: "three", Enable: []string{"telnet"}},
		},
	}
}

func describe(c Catalog, choice Choice) string {
	s, err := c.Select(choice)
	if err != nil {
		return err.Error()
	}
	words := []string{s.Edition + ":"}
	for _, f := range s.Features {
		words = append(words, fmt.Sprintf("%s=%t/%s%s", f.Name, f.On, f.Source, f.Edition))
	}
	return strings.Join(words, " ")
}

func TestSelect(t *testing.T) {
	withDefault, bare := catalog(), Catalog{Features: []Feature{{Name: "lldp"}}}
	withDefault.Default = "two"
	for _, tc := range []struct {
		catalog Catalog
		choice  Choice
		want    string
	}{
		{catalog(), Choice{}, "one: lldp=false/Default telnet=true/Editionone ntp=true/Editionone"},
		{withDefault, Choice{}, "two: lldp=true/Editiontwo telnet=false/Editiontwo ntp=true/Editionone"},
		{withDefault, Choice{Edition: "three"}, "three: lldp=true/Editiontwo telnet=true/Editionthree ntp=true/Editionone"},
		{catalog(), Choice{Features: map[string]bool{"lldp": true, "ntp": false}}, "one: lldp=true/Target telnet=true/Editionone ntp=false/Target"},
		{bare, Choice{}, ": lldp=false/Default"},
		{bare, Choice{Features: map[string]bool{"lldp": true}}, ": lldp=true/Target"},
		{bare, Choice{Edition: "one"}, `there is no edition "one", nor any other`},
		{catalog(), Choice{Edition: "four"}, `there is no edition "four"; they run from "one" to "three"`},
	} {
		if got := describe(tc.catalog, tc.choice); got != tc.want {
			t.Errorf("%+v:\n got %s\nwant %s", tc.choice, got, tc.want)
		}
	}
}

func TestAddingAFeatureAndAnEditionChangesNoTarget(t *testing.T) {
	grown := catalog()
	grown.Features = append(grown.Features, Feature{Name: "bfd"})
	grown.Editions = append(grown.Editions, Edition{Name: "four", Enable: []string{"bfd"}, Disable: []string{"ntp"}})
	for _, name := range []string{"", "one", "two", "three"} {
		choice := Choice{Edition: name}
		if got, want := describe(grown, choice), describe(catalog(), choice)+" bfd=false/Default"; got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	s, err := catalog().Select(Choice{Features: map[string]bool{"lldq": true, "bfd": false}})
	want := []string{
		"the feature telnet is deprecated: use ssh",
		`there is no feature "bfd" yet, so naming it has no effect`,
		`there is no feature "lldq" yet, so naming it has no effect; did you mean "lldp"?`,
	}
	if err != nil || !slices.Equal(s.Warnings(), want) {
		t.Errorf("got %q, %v", s.Warnings(), err)
	}
	if s, _ = catalog().Select(Choice{Edition: "two"}); s.Warnings() != nil {
		t.Errorf("a deprecated feature that is off gives %q", s.Warnings())
	}
}

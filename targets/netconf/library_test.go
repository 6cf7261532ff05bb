package netconf

import (
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

func yang(name, body string) string {
	return fmt.Sprintf(`module %s { yang-version 1.1; namespace "urn:%[1]s"; prefix %[1]s; revision 2020-01-01; %s }`, name, body)
}

var shelf = map[string]string{
	"box": yang("box", `import types { prefix t; } include lid; feature on; feature off; description "import nothing; a < b";
		container box { leaf lit { if-feature on; type t:word; } leaf dark { if-feature off; type string; } leaf gone { type string; } }`),
	"lid":   `submodule lid { yang-version 1.1; belongs-to box { prefix box; } leaf lid { type string; } }`,
	"types": yang("types", `typedef word { type string; } leaf unused { type string; }`),
	"patch": yang("patch", `import box { prefix b; } deviation /b:box/b:gone { deviate not-supported; }`),
}

var identifier = regexp.MustCompile(`<identifier>(.*)</identifier>`)

// holding returns a device with these modules, and this answer to a request for their list.
func holding(files map[string]string, list string, offers ...string) *script {
	return &script{offers: offers, answer: func(operation, request string) string {
		if operation == "get" {
			return "<data>" + list + "</data>"
		}
		switch text := files[identifier.FindStringSubmatch(request)[1]]; {
		case text == "":
			return rpcErr("invalid-value", "no such schema")
		case text == hangUp, text[0] == '<':
			return text
		default:
			return `<data xmlns="` + monitoringNamespace + `">` + escaped(text) + "</data>"
		}
	}}
}

func monitored(files map[string]string) *script {
	list := ""
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for _, format := range []string{"ncm:yin", "ncm:yang"} {
			list += "<schema><identifier>" + name + "</identifier><version>2020-01-01</version><format>" + format + "</format></schema>"
		}
	}
	return holding(files, "<netconf-state><schemas>"+list+"</schemas></netconf-state>", monitoringNamespace)
}

// nodes names those at the top, and those in the box.
func nodes(s *schema.Schema) string {
	var names []string
	for _, n := range slices.Concat(s.Root().Children(), s.Root().Child("box").Children()) {
		names = append(names, n.Name)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestEachListOfModulesIsUnderstood(t *testing.T) {
	const announced = "urn:box?module=box&revision=2020-01-01&features=on&deviations=patch"
	withHello := monitored(shelf)
	withHello.offers = append(withHello.offers, announced)
	for name, c := range map[string]struct {
		*script
		want string
	}{
		"the hello":              {holding(shelf, "", announced), "box lid lit"},
		"an empty library":       {holding(shelf, "", announced, "yang-library:1.1"), "box lid lit"},
		"monitoring":             {monitored(shelf), "box dark lid lit unused"},
		"monitoring and a hello": {withHello, "box lid lit unused"},
		"yang-library 1.0": {holding(shelf, `<modules-state>
			<module><name>box</name><revision>2020-01-01</revision><feature>on</feature><deviation><name>patch</name><revision/></deviation>
				<conformance-type>implement</conformance-type><submodule><name>lid</name><revision/></submodule></module>
			<module><name>types</name><conformance-type>import</conformance-type></module>
			<module><name>patch</name><conformance-type>import</conformance-type></module></modules-state>`, "yang-library:1.0"), "box lid lit"},
		"yang-library 1.1": {holding(shelf, `<yang-library>
			<module-set><name>config</name><module><name>box</name><feature>on</feature><deviation>patch</deviation></module>
				<module><name>patch</name></module><import-only-module><name>types</name></import-only-module></module-set>
			<module-set><name>state</name><module><name>types</name></module></module-set>
			<schema><name>c</name><module-set>config</module-set></schema>
			<datastore><name>ds:running</name><schema>c</schema></datastore></yang-library>`, "yang-library:1.1"), "box lid lit"},
	} {
		s, err := NewLibrary().Download(t.Context(), c.start(t))
		if err != nil || nodes(s) != c.want || len(s.Warnings())+len(s.LeftOut()) > 0 {
			must(t, err)
			t.Errorf("%s: the nodes are %s, with the warnings %q and %q", name, nodes(s), s.Warnings(), s.LeftOut())
		}
	}
}

func TestABrokenModuleIsLeftOutWithItsImporters(t *testing.T) {
	files := maps.Clone(shelf)
	maps.Copy(files, map[string]string{
		"cut":     "module cut { leaf a {",
		"wrong":   yang("wrong", "leaf b { type nothing; }"),
		"above":   yang("above", "import wrong { prefix w; } leaf c { type string; }"),
		"missing": "",
		"empty":   ok,
		"wanting": yang("wanting", "import unlisted { prefix u; } leaf d { type string; }"),
		"a b":     yang("e", ""),
	})
	s, err := NewLibrary().Download(t.Context(), monitored(files).start(t))
	must(t, err)
	want := regexp.MustCompile(`^module a b is left out: its name or revision is not valid
module above is left out: it needs wrong
module cut is left out: cut@2020-01-01.yang.*
module empty is left out: the device gives no text for it
module missing is left out: the device does not give it: no such schema
module unlisted is left out: .*
module wanting is left out: it needs unlisted
module wrong is left out: wrong@2020-01-01.yang:1: .*"nothing".*$`)
	var notes []string
	for _, o := range s.LeftOut() {
		notes = append(notes, o.String())
	}
	if got := strings.Join(notes, "\n"); !want.MatchString(got) || nodes(s) != "box dark lid lit unused" {
		t.Errorf("the nodes are %s, with the omissions\n%s", nodes(s), got)
	}
}

func TestADownloadThatFails(t *testing.T) {
	with := func(text string) *script { return monitored(map[string]string{"box": shelf["box"], "types": text}) }
	for want, sc := range map[string]*script{
		"the device lists no YANG modules; give the Target a Schema":   {},
		"cannot download the module types: the connection was lost":    with(hangUp),
		"cannot download the module types: busy":                       with(rpcErr("resource-denied", "busy")),
		"has config; give the Target a Schema (module box is left out": with(""),
		"cannot list the device's modules: busy":                       {offers: []string{monitoringNamespace}, says: says{"get": rpcErr("in-use", "busy")}},
	} {
		_, err := NewLibrary().Download(t.Context(), sc.start(t))
		fails(t, err, nil, want)
	}
}

func TestSchemasAreSharedAndNotKept(t *testing.T) {
	library, first := NewLibrary(), monitored(shelf)
	e := first.start(t)
	download := func(sc *script) *schema.Schema {
		s, err := library.Download(t.Context(), sc.start(t))
		must(t, err)
		return s
	}
	kept, err := library.Download(t.Context(), e)
	must(t, err)
	first.took()
	if again, err := library.Download(t.Context(), e); again != kept {
		t.Errorf("the same device gives another Schema: %v", err)
	}
	if steps, _ := first.took(); steps != "get" {
		t.Errorf("the steps are %s", steps)
	}

	changed := maps.Clone(shelf)
	changed["types"] = strings.Replace(changed["types"], "unused", "spare", 1)
	if download(monitored(shelf)) != kept || download(monitored(changed)) == kept {
		t.Error("devices share a Schema by something other than its content")
	}
	first.mu.Lock()
	first.offers = append(first.offers, "urn:box?module=box&features=off")
	first.mu.Unlock()
	if s, err := library.Download(t.Context(), e); err != nil || nodes(s) != "box dark lid unused" || s == kept {
		t.Errorf("a change of features goes unnoticed: %v", err)
	}

	gone := weak.Make(kept)
	if runtime.GC(); gone.Value() != nil {
		t.Error("the Library keeps a Schema that nobody uses")
	}
	runtime.KeepAlive(library)
}

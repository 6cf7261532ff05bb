// Package schema compiles YANG modules into a tree of data nodes and their types.
//
// Compile checks every definition once, but expands nothing that it need not:
// a node's children, and a leaf's type, are built at first use. A vendor model
// whose groupings would unfold into millions of nodes therefore costs little
// more than its text, and a device pays for the part that it configures.
//
// Values are canonical strings: two values of a type mean the same exactly
// when [Type.Parse] gives them the same text.
//
// Everything is safe for concurrent use, and takes no lock once built. Callers
// must not change the fields or slices that they are given. [Node.Child] and
// [Type.Canonical] run for every value that a device sends.
package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/openconfig/goyang/pkg/yang"
)

// Limits on what Compile accepts.
const (
	MaxFiles      = 20_000
	MaxFileBytes  = 64 << 20
	MaxTotalBytes = 512 << 20

	maxNesting = 256    // levels of statements, groupings or typedefs
	maxWidth   = 20_000 // nodes, cases and uses that unfold under one parent
	maxMembers = 1_000  // members of a union, with nested unions unfolded
	maxErrors  = 100    // errors that Compile spells out
)

// A File is the text of one module or submodule.
type File struct {
	Name string // for messages
	Data []byte
	// Implement makes the module's data nodes, augments and deviations apply.
	// Other modules only serve imports and lend their identities.
	// A submodule follows its module.
	Implement bool
}

// A Module names a YANG module.
type Module struct {
	Name, Prefix, Namespace, Revision, Organization string
	Version                                         string // its openconfig-version, if any
	Implemented                                     bool

	imports []*Module
}

// A Schema is a compiled set of modules.
type Schema struct {
	root    *Node
	modules []*Module
	leftOut []Omission

	// What each uses and type statement refers to. Only Compile writes these.
	groupings map[*statement]*definition
	types     map[*statement]*Type
	// The verdict on each if-feature, if features are known, and the traits of the statements that have any.
	support map[*statement]support
	traits  map[*statement]traits

	identities    map[string]*identity // by module:name
	identityNames map[string][]string  // every module:name, by name

	derived sync.Map // what Derive has built, by type

	mu       sync.Mutex // guards warnings, and writes to any node's referrers
	warnings map[string]struct{}
}

// Root returns the nameless container that holds every module's top-level nodes.
func (s *Schema) Root() *Node { return s.root }

// Modules returns the modules, sorted by name.
func (s *Schema) Modules() []*Module { return s.modules }

// An Omission is a module that the source of a schema has, and the schema lacks.
type Omission struct{ Module, Why string }

func (o Omission) String() string { return "module " + o.Module + " is left out: " + o.Why }

// LeftOut returns [Options.LeftOut].
func (s *Schema) LeftOut() []Omission { return s.leftOut }

// Warnings lists, sorted, what the models say and the schema skips. What shows only
// in place, such as a leafref that leads nowhere, is added when that node is first used,
// or by [Schema.ResolveReferences].
func (s *Schema) Warnings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.warnings))
}

func (s *Schema) warn(at *statement, format string, args ...any) {
	text := position(at) + ": " + fmt.Sprintf(format, args...)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnings[text] = struct{}{}
}

// A compiler holds what is needed only until Compile returns.
type compiler struct {
	*Schema
	errs []error

	files   map[string][]*file // by the name of the module or submodule in them
	byName  map[string]*unit   // the revision of each module that counts
	units   []*unit            // those, and older revisions that are imported by date
	loading []string           // the chain of imports being followed
	spare   bool               // whether the modules now being loaded are needed by none

	features     map[string]bool // whether the device has each module:feature; nil if that is unknown
	identitySets map[string]*identitySet
	patterns     map[patternKey]compiledPattern

	unchecked []*definition
	editing   []clause // the uses statements that refine or augment
	nesting   int
}

// Options hold what is known about a device beyond its modules.
type Options struct {
	// Features are those that the device has, as module:feature. Nil means that
	// they are unknown, and empty that it has none.
	Features []string
	// Sensitive are paths of further secrets. Keys in them are ignored,
	// and a container or list stands for all below it.
	Sensitive []string
	// LeftOut are the device's modules that are not among the files. They are only passed on.
	LeftOut []Omission
}

// Compile is CompileWith without options.
func Compile(files []File) (*Schema, error) { return CompileWith(files, Options{}) }

// CompileWith builds a schema. Its error has one line, with file and line number, for each fault.
// Of two revisions of a module an implemented one wins, and then the newest.
// It does not retain the files.
func CompileWith(files []File, o Options) (*Schema, error) {
	if err := checkSize(files); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(files, func(f File) bool { return f.Implement }) {
		return nil, errors.New("no YANG file is included; check the include and exclude globs")
	}
	c := &compiler{
		Schema: &Schema{
			leftOut:   o.LeftOut,
			groupings: map[*statement]*definition{},
			types:     map[*statement]*Type{},
			warnings:  map[string]struct{}{},
			traits:    map[*statement]traits{},

			identities:    map[string]*identity{},
			identityNames: map[string][]string{},
		},
		files:        map[string][]*file{},
		byName:       map[string]*unit{},
		identitySets: map[string]*identitySet{},
		patterns:     map[patternKey]compiledPattern{},
	}
	c.load(files)
	c.enable(o.Features)
	for _, name := range slices.Sorted(maps.Keys(c.byName)) {
		c.modules = append(c.modules, c.byName[name].module)
	}
	c.linkIdentities()
	c.checkUnits()
	if len(c.errs) == 0 { // Expansion trusts that the definitions are sound.
		c.buildRoot()
		c.checkUsesEdits()
		c.markSensitive(o.Sensitive)
	}
	if len(c.errs) > 0 {
		return nil, c.err()
	}
	return c.Schema, nil
}

func checkSize(files []File) error {
	if len(files) > MaxFiles {
		return fmt.Errorf("%d YANG files are more than the limit of %d", len(files), MaxFiles)
	}
	total := 0
	for _, f := range files {
		if len(f.Data) > MaxFileBytes {
			return fmt.Errorf("%s: the file is larger than the limit of %d MiB", f.Name, MaxFileBytes>>20)
		}
		total += len(f.Data)
	}
	if total > MaxTotalBytes {
		return fmt.Errorf("the YANG files are larger than the limit of %d MiB in all", MaxTotalBytes>>20)
	}
	return nil
}

func (c *compiler) fail(at *statement, format string, args ...any) {
	c.report(fmt.Errorf("%s: %s", position(at), fmt.Sprintf(format, args...)))
}

func (c *compiler) report(err error) {
	if !c.spare {
		c.errs = append(c.errs, err)
	}
}

// err keeps the order of discovery, which puts causes such as a missing module first.
func (c *compiler) err() error {
	seen := map[string]bool{}
	errs := slices.DeleteFunc(c.errs, func(err error) bool {
		repeated := seen[err.Error()]
		seen[err.Error()] = true
		return repeated
	})
	if more := len(errs) - maxErrors; more > 0 {
		errs = append(errs[:maxErrors], fmt.Errorf("and %d more errors", more))
	}
	return errors.Join(errs...)
}

type statement = yang.Statement

// A clause is a statement with the source that gives its prefixes their meaning.
type clause struct {
	*statement
	src *source
}

// position returns file:line.
func position(s *statement) string {
	at := s.Location()
	if i := strings.LastIndexByte(at, ':'); i >= 0 {
		return at[:i]
	}
	return at
}

// find returns the first substatement with the keyword, or nil.
func find(s *statement, keyword string) *statement {
	for _, sub := range s.SubStatements() {
		if sub.Keyword == keyword {
			return sub
		}
	}
	return nil
}

func findAll(s *statement, keyword string) []*statement {
	var found []*statement
	for _, sub := range s.SubStatements() {
		if sub.Keyword == keyword {
			found = append(found, sub)
		}
	}
	return found
}

// argument returns that of the first substatement with the keyword, or "".
func argument(s *statement, keyword string) string {
	if sub := find(s, keyword); sub != nil {
		return sub.Argument
	}
	return ""
}

// splitName splits prefix:name. The prefix may be absent.
func splitName(qualified string) (prefix, name string) {
	if i := strings.IndexByte(qualified, ':'); i > 0 {
		return qualified[:i], qualified[i+1:]
	}
	return "", qualified
}

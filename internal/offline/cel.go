package offline

import (
	"cmp"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	celref "github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
)

// A celRule is one of a CRD's validation rules.
type celRule struct {
	Rule, Message, FieldPath string

	once    sync.Once
	program cel.Program
	err     error
}

var celEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.Variable("self", cel.DynType), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(),
		cel.Function("isSorted", cel.MemberOverload("list_is_sorted", []*cel.Type{cel.ListType(cel.DynType)}, cel.BoolType, cel.UnaryBinding(isSorted))))
})

// isSorted is the function that Kubernetes adds to CEL under that name.
func isSorted(value celref.Val) celref.Val {
	list, ok := value.(traits.Lister)
	if !ok {
		return types.MaybeNoSuchOverloadErr(value)
	}
	var last traits.Comparer
	for items := list.Iterator(); items.HasNext() == types.True; {
		item := items.Next()
		if last != nil && last.Compare(item) == types.IntOne {
			return types.False
		}
		last, _ = item.(traits.Comparer)
	}
	return types.True
}

// comparesVersions reports whether the rule is about a change, which one file cannot show.
func (r *celRule) comparesVersions() bool { return strings.Contains(r.Rule, "oldSelf") }

func (r *celRule) compile() (cel.Program, error) {
	env, err := celEnvironment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(r.Rule)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	return env.Program(ast)
}

// refuses reports whether the rule is false of self. One that cannot be
// evaluated here is left to the API server.
func (r *celRule) refuses(self any) bool {
	if r.comparesVersions() {
		return false
	}
	if r.once.Do(func() { r.program, r.err = r.compile() }); r.err != nil {
		return false
	}
	result, _, err := r.program.Eval(map[string]any{"self": self})
	return err == nil && result.Value() == false
}

func (r *celRule) message() string { return cmp.Or(r.Message, "this breaks the rule "+r.Rule) }

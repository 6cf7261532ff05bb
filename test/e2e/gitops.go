package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/runtime/conditions"
	fluxcheck "github.com/fluxcd/pkg/runtime/conditions/check"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/config"
)

// judge notes what GitOps tools would get wrong about a version of one of plumb's objects.
func (w *witness) judge(where string, object *unstructured.Unstructured) {
	if object.GroupVersionKind().Group != v1alpha1.GroupVersion.Group {
		return
	}
	o := conditions.UnstructuredGetter(object)
	observed, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	current := observed == object.GetGeneration()

	// Flux has one checker for a status that is settled, and one for the time before.
	checker := fluxcheck.NewInProgressChecker(nil)
	if current && !conditions.IsUnknown(o, v1alpha1.ConditionReady) {
		checker = fluxcheck.NewChecker(nil, &fluxcheck.Conditions{NegativePolarity: []string{v1alpha1.ConditionStalled, v1alpha1.ConditionReconciling}})
	}
	checker.DisableFetch = true
	fail, warn := checker.Check(context.Background(), o)
	if observed < 0 {
		warn = nil // The CRD's default status can name no generation, which draws a warning.
	}

	health, _, err := argoHealth(object)
	if err == nil && health == "Healthy" && !(current && conditions.IsReady(o)) || health == "Progressing" && current && conditions.IsStalled(o) {
		err = errors.New("Argo CD takes it to be " + health)
	}
	if err := errors.Join(fail, warn, err); err != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.unsound[where] = fmt.Sprintf("%s: %v\nat generation %d, with the status %v", where, err, object.GetGeneration(), object.Object["status"])
	}
}

func (w *witness) objections() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Values(w.unsound))
}

var argoChecks = sync.OnceValues(func() (map[string]string, error) {
	var patch corev1.ConfigMap
	err := yaml.UnmarshalStrict(config.ArgoCD, &patch)
	return patch.Data, err
})

// argoHealth runs an object's health check as Argo CD does, and with no more than Lua's base library.
func argoHealth(object *unstructured.Unstructured) (status, message string, err error) {
	checks, err := argoChecks()
	if err != nil {
		return "", "", err
	}
	vm := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer vm.Close()
	lua.OpenBase(vm)
	vm.SetGlobal("obj", toLua(vm, object.Object))
	vm.SetTop(0)
	if err := vm.DoString(checks["resource.customizations.health.plumb.dev_"+object.GetKind()]); err != nil {
		return "", "", err
	}
	result, ok := vm.Get(-1).(*lua.LTable)
	if !ok {
		return "", "", errors.New("Argo CD's health check returns no table")
	}
	return result.RawGetString("status").String(), result.RawGetString("message").String(), nil
}

func toLua(vm *lua.LState, value any) lua.LValue {
	switch v := value.(type) {
	case map[string]any:
		table := vm.CreateTable(0, len(v))
		for name, member := range v {
			table.RawSetString(name, toLua(vm, member))
		}
		return table
	case []any:
		table := vm.CreateTable(len(v), 0)
		for _, item := range v {
			table.Append(toLua(vm, item))
		}
		return table
	case string:
		return lua.LString(v)
	case bool:
		return lua.LBool(v)
	case int64:
		return lua.LNumber(v)
	case float64:
		return lua.LNumber(v)
	}
	return lua.LNil
}

func (s *session) health(args []string) (bool, string, error) {
	found, err := s.existing(args[0])
	if err != nil {
		return false, "", err
	}
	status, message, err := argoHealth(found)
	if err != nil {
		return false, "", err
	}
	ok, err := matches(strings.Join(args[2:], ""), message)
	return ok && status == args[1], status + ": " + message, err
}

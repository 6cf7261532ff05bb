package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/jsonpath"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// A check says whether something holds, and what it saw. An error is neither
// yes nor no, so negating a check never makes a failure pass.
type check struct {
	least, most int // arguments
	run         func(s *session, args []string) (ok bool, saw string, err error)
}

var checks = map[string]check{
	"holds":     {2, 3, (*session).holds},
	"holding":   {4, 4, (*session).holding},
	"knows":     {3, 3, (*session).knows},
	"object":    {1, 1, (*session).object},
	"field":     {3, 3, (*session).field},
	"condition": {2, 4, (*session).condition},
	"entries":   {1, 99, (*session).entries},
	"health":    {2, 3, (*session).health},
	"page":      {2, 2, (*session).page},
	"metric":    {2, 2, (*session).metric},
	"event":     {2, 3, (*session).event},
	"shows":     {1, 9, (*session).shows},
}

// check takes a check's name and arguments, perhaps after a "!".
func (s *session) check(args []string) error {
	want := args[0] != "!" || len(args) == 1
	if !want {
		args = args[1:]
	}
	c, known := checks[args[0]]
	if args = args[1:]; !known || len(args) < c.least || len(args) > c.most {
		return errUsage
	}
	ok, saw, err := c.run(s, args)
	if err == nil && ok != want {
		err = fmt.Errorf("found %.2000s", saw)
	}
	return err
}

func sameJSON(a, b string) bool {
	var x, y any
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

func matches(pattern, text string) (bool, error) {
	ok, err := regexp.MatchString(pattern, text)
	if err != nil {
		err = errors.Join(errUsage, err)
	}
	return ok, err
}

func (s *session) holds(args []string) (bool, string, error) {
	d := s.devices[args[0]]
	if d == nil {
		return false, "", errUsage
	}
	value, found, err := d.Get(args[1])
	if !found {
		return false, "nothing", err
	}
	return len(args) == 2 || sameJSON(value, args[2]), value, err
}

func (s *session) knows(args []string) (bool, string, error) {
	if d := s.devices[args[0]]; d != nil {
		if sim, ok := d.Device.(simulator); ok {
			return sim.Knows(args[1], args[2]), "otherwise", nil
		}
	}
	return false, "", errUsage
}

func (s *session) object(args []string) (bool, string, error) {
	found, err := s.api.get(args[0])
	if found == nil {
		return false, "no such object", err
	}
	return true, "the object", err
}

func (s *session) existing(object string) (*unstructured.Unstructured, error) {
	found, err := s.api.get(object)
	if err == nil && found == nil {
		err = fmt.Errorf("there is no %s", object)
	}
	return found, err
}

func (s *session) field(args []string) (bool, string, error) {
	found, err := s.existing(args[0])
	if err != nil {
		return false, "", err
	}
	var text strings.Builder
	path := jsonpath.New("field").AllowMissingKeys(true)
	if err := path.Parse(args[1]); err != nil {
		return false, "", errors.Join(errUsage, err)
	}
	if err := path.Execute(&text, found.Object); err != nil {
		return false, "", err
	}
	ok, err := matches("^(?:"+args[2]+")$", text.String())
	return ok, fmt.Sprintf("%q", &text), err
}

func (s *session) condition(args []string) (bool, string, error) {
	found, err := s.existing(args[0])
	if err != nil {
		return false, "", err
	}
	var object struct {
		Status v1alpha1.Status `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, &object); err != nil {
		return false, "", err
	}
	args = append(slices.Clone(args), "", "")
	kind, status, _ := strings.Cut(args[1], "=")
	c := meta.FindStatusCondition(object.Status.Conditions, kind)
	if c == nil {
		return false, "no such condition", nil
	}
	ok, err := matches(args[3], c.Message)
	ok = ok && string(c.Status) == status && (args[2] == "" || args[2] == c.Reason) && c.ObservedGeneration == found.GetGeneration()
	return ok, fmt.Sprintf("%s=%s %s %q, of generation %d in %d", kind, c.Status, c.Reason, c.Message, c.ObservedGeneration, found.GetGeneration()), err
}

func (s *session) entries(args []string) (bool, string, error) {
	if len(args)%2 == 0 {
		return false, "", errUsage
	}
	found, err := s.api.get("deviation/" + args[0])
	if found == nil {
		return len(args) == 1, "no Deviation", err
	}
	var d v1alpha1.Deviation
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, &d); err != nil {
		return false, "", err
	}
	ok := len(args) > 1 && len(d.Spec.Deviations) == len(args)/2
	for pair := range slices.Chunk(args[1:], 2) {
		e := d.Spec.Deviations[pair[0]]
		ok = ok && (string(e.Reason) == pair[1] || e.Value != nil && sameJSON(string(e.Value.Raw), pair[1]))
	}
	saw, err := json.Marshal(d.Spec.Deviations)
	return ok, string(saw), err
}

func (s *session) event(args []string) (bool, string, error) {
	events, err := s.api.list("event", metav1.ListOptions{})
	if err != nil {
		return false, "", err
	}
	var lines []string
	for _, e := range events {
		about, _, _ := unstructured.NestedStringMap(e.Object, "involvedObject")
		if strings.ToLower(about["kind"])+"/"+about["name"] == args[0] {
			lines = append(lines, fmt.Sprintf("%v: %v", e.Object["reason"], e.Object["message"]))
		}
	}
	saw := strings.Join(lines, "\n")
	ok, err := matches("(?m)^"+args[1]+": .*"+strings.Join(args[2:], ""), saw)
	return ok, "these Events:\n" + saw, err
}

func (s *session) metric(args []string) (bool, string, error) {
	text, err := s.metrics()
	if err != nil {
		return false, "", err
	}
	name, _, _ := strings.Cut(args[0], "{")
	saw := strings.Join(regexp.MustCompile("(?m)^"+regexp.QuoteMeta(name)+".*").FindAllString(text, -1), "\n")
	ok, err := matches("(?m)^"+regexp.QuoteMeta(args[0])+" (?:"+args[1]+")$", saw)
	return ok, "these series:\n" + saw, err
}

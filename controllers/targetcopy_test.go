package controllers

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func TestAReplyThatIsDecodedIntoAConfigLeavesTheCacheAlone(t *testing.T) {
	decode := func(into *v1alpha1.Config, text string) {
		doc := `{"metadata":{"labels":{"a":"` + text + `"}},"spec":{"config":[{"path":"/` + text + `","value":"` + text + `"},` +
			`{"path":"/p","valueFrom":{"secretKeyRef":{"name":"` + text + `","key":"k"}}}]}}`
		if err := json.Unmarshal([]byte(doc), into); err != nil {
			t.Fatal(err)
		}
	}
	var cached v1alpha1.Config
	decode(&cached, "old")
	want, own := cached.DeepCopy(), copyAroundValues(cached)
	if !reflect.DeepEqual(own, want) {
		t.Errorf("the copy is %+v, want %+v", own, want)
	}
	if decode(own, "new"); !reflect.DeepEqual(&cached, want) {
		t.Errorf("the cached Config became %+v", cached)
	}
}

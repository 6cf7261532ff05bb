package offline

import (
	"strings"
	"testing"
)

func TestAFileWithNothingThatTheModelsKnowIsNoEmptyDevice(t *testing.T) {
	models := modelFolder(t)
	for running, refused := range map[string]bool{
		`{"message":"Unauthorized"}`:                   true,
		`{"data": {"message":"Unauthorized"}}`:         true,
		`{"data": null, "message":"Unauthorized"}`:     true,
		`[{"message":"Unauthorized"}]`:                 true,
		`["Unauthorized"]`:                             true,
		`<html><body>401</body></html>`:                true,
		`<!DOCTYPE html><html><body>401</body></html>`: true,
		`<rpc-reply><ok/></rpc-reply>`:                 true,
		`{}`:                                           false,
		`<data/>`:                                      false,
		`{"system": {"uptime": 1}}`:                    false,
		`{"system": {"newer": 1}}`:                     false,
		`{"vlan": [{"id": 10}], "message": "x"}`:       false,
	} {
		dir := t.TempDir()
		request := Request{Schemas: []string{models}, Files: []string{write(t, dir, "a.yaml", describePort)}, Running: write(t, dir, "leaf1", running)}
		for name, question := range map[string]func(Request) (*Report, error){"validate": Validate, "diff": Diff, "plan": Plan} {
			if _, err := question(request); (err != nil) != refused || refused && strings.Contains(err.Error(), "Unauthorized") {
				t.Errorf("%s of %s: got %v", name, running, err)
			}
		}
	}
}

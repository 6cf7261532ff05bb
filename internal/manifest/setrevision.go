package manifest

import (
	"encoding/json"
	"fmt"
)

const revisionFormat = 1

// A revision is the data of a ControllerRevision. testdata holds a sample of each format.
type revision struct {
	Format  int     `json:"format"`
	Content Content `json:"content"`
}

// EncodeRevision returns a content as a ControllerRevision stores it.
func EncodeRevision(c Content) ([]byte, error) { return json.Marshal(revision{revisionFormat, c}) }

// DecodeRevision undoes EncodeRevision.
func DecodeRevision(data []byte) (Content, error) {
	var r revision
	err := json.Unmarshal(data, &r)
	if err == nil && r.Format != revisionFormat {
		err = fmt.Errorf("its format is %d, and this plumb reads %d", r.Format, revisionFormat)
	}
	return r.Content, err
}

package dataserver

import (
	"errors"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A scrubbed error is of the same kind as its cause, and does not unwrap to its text.
type scrubbed struct {
	text  string
	cause error
}

func (e scrubbed) Error() string        { return e.text }
func (e scrubbed) Is(target error) bool { return errors.Is(e.cause, target) }

// scrub masks the secrets in an error of a driver's. Every one passes here,
// since a device may quote the request, or its config.
func scrub(err error, in *Input, running tree.Node) error {
	if err == nil {
		return nil
	}
	var passwords []string
	for _, login := range in.Link.Logins {
		passwords = append(passwords, login.Password)
	}
	return scrubbed{deviation.Scrubber(in.Configs, running, passwords...)(err.Error()), err}
}

func (c *connection) scrub(err error) error { return scrub(err, c.in, c.mirror.running) }

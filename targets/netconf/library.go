package netconf

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"
	"weak"

	rpc "github.com/Juniper/go-netconf/netconf"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/internal/wire"
)

// A Library downloads devices' models and compiles them. Devices with the same
// models share one Schema, which the Library remembers only as long as someone
// else keeps it. It is safe for concurrent use.
type Library struct {
	compiling chan struct{} // one at a time, so that a fleet's equal models are compiled once

	mu    sync.Mutex
	known map[digest]weak.Pointer[schema.Schema] // by a device's list, and by content
}

type digest [sha256.Size]byte

// NewLibrary returns an empty Library.
func NewLibrary() *Library {
	return &Library{compiling: make(chan struct{}, 1), known: map[digest]weak.Pointer[schema.Schema]{}}
}

// Download returns the models that a device holds. It is a targets.Downloader.
// A module that cannot be had or compiled is left out, with those that import
// it, and the Schema's LeftOut says so.
func (lib *Library) Download(ctx context.Context, e targets.Endpoint) (*schema.Schema, error) {
	l, err := connect(ctx, e)
	if err != nil {
		return nil, unreachable(err)
	}
	defer l.hangUp()
	s, err := lib.downloadOver(ctx, l, e)
	if errors.Is(err, errLost) {
		err = unreachable(err)
	}
	return s, err
}

func unreachable(err error) error {
	return wire.Worded(err.Error(), errors.Join(err, targets.ErrUnreachable))
}

func (lib *Library) downloadOver(ctx context.Context, l *link, e targets.Endpoint) (*schema.Schema, error) {
	listed, err := l.catalog(ctx)
	if err != nil {
		return nil, err
	}
	// The address is part of it because vendors change modules and keep their revisions.
	v0, _ := l.capability("yang-library:1.0")
	v1, _ := l.capability("yang-library:1.1")
	list := sha256.Sum256(fmt.Appendf(nil, "list %q %q %q %#v", e.Address, v0["module-set-id"], v1["content-id"], listed))
	if s := lib.recall(list); s != nil {
		return s, nil
	}
	set, err := l.download(ctx, listed)
	if err != nil {
		return nil, err
	}
	l.hangUp() // The wait may be long, and a device has few sessions.
	s, err := lib.compile(ctx, set)
	if err == nil {
		lib.remember(list, s)
	}
	return s, err
}

func (lib *Library) compile(ctx context.Context, set *moduleSet) (*schema.Schema, error) {
	select {
	case lib.compiling <- struct{}{}:
		defer func() { <-lib.compiling }()
	case <-ctx.Done():
		return nil, wire.Worded("cannot compile the device's modules: "+wire.Cause(ctx.Err()), ctx.Err())
	}
	content := set.digest()
	if s := lib.recall(content); s != nil {
		return s, nil
	}
	s, err := set.compile(ctx)
	if err == nil {
		lib.remember(content, s)
	}
	return s, err
}

func (lib *Library) recall(key digest) *schema.Schema {
	lib.mu.Lock()
	defer lib.mu.Unlock()
	return lib.known[key].Value()
}

func (lib *Library) remember(key digest, s *schema.Schema) {
	lib.mu.Lock()
	defer lib.mu.Unlock()
	maps.DeleteFunc(lib.known, func(_ digest, old weak.Pointer[schema.Schema]) bool { return old.Value() == nil })
	lib.known[key] = weak.Make(s)
}

// download gets the listed modules, and what they import or include that the list lacks.
func (l *link) download(ctx context.Context, queue []module) (*moduleSet, error) {
	if len(queue) == 0 {
		return nil, errors.New("the device lists no YANG modules; give the Target a Schema")
	}
	set, asked, size := &moduleSet{leftOut: map[string]string{}}, map[string]bool{}, 0
	for _, m := range queue {
		asked[m.Name] = true
	}
	for i := 0; i < len(queue); i++ {
		if len(queue) > schema.MaxFiles {
			return nil, fmt.Errorf("the device has more modules than the limit of %d; give the Target a Schema", schema.MaxFiles)
		}
		text, absent, err := l.getSchema(ctx, queue[i])
		if err != nil {
			return nil, fmt.Errorf("cannot download the module %s: %w", wire.Tidy(queue[i].Name), err)
		}
		if absent != "" {
			set.leftOut[wire.Tidy(queue[i].Name)] = absent
			continue
		}
		if size += len(text); size > schema.MaxTotalBytes {
			return nil, fmt.Errorf("the device's modules are larger than the limit of %d MiB; give the Target a Schema", schema.MaxTotalBytes>>20)
		}
		file := moduleFile{queue[i], text, schema.Summarize(text)}
		set.files = append(set.files, file)
		for _, name := range file.Needs {
			if !asked[name] {
				queue, asked[name] = append(queue, module{Name: name}), true
			}
		}
	}
	return set, nil
}

var plainName = regexp.MustCompile(`^[\w.-]{1,255}$`)

// getSchema returns the text of a module, or else why the device does not give it.
func (l *link) getSchema(ctx context.Context, m module) (text []byte, absent string, err error) {
	if !plainName.MatchString(m.Name) || m.Revision != "" && !plainName.MatchString(m.Revision) {
		return nil, "its name or revision is not valid", nil
	}
	request := `<get-schema xmlns="` + monitoringNamespace + `"><identifier>` + m.Name + "</identifier>"
	if m.Revision != "" {
		request += "<version>" + m.Revision + "</version>"
	}
	a, err := l.call(ctx, rpc.RawMethod(request+"<format>yang</format></get-schema>"))
	switch {
	case err != nil:
		return nil, "", err
	case a.mayPass():
		return nil, "", a.refusal()
	case len(a.errors) > 0:
		return nil, "the device does not give it: " + a.refusal().Error(), nil
	}
	var reply struct {
		Data string `xml:"data"`
	}
	if err := newDecoder(bytes.NewReader(a.text)).Decode(&reply); err != nil {
		return nil, "", errMalformed
	}
	if strings.TrimSpace(reply.Data) == "" {
		return nil, "the device gives no text for it", nil
	}
	return []byte(strings.TrimSpace(reply.Data)), "", nil
}

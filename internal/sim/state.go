package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/plumb-net/plumb/internal/atomicfile"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

const stateVersion = 1

// state is the content of a state file.
type state struct {
	Version int             `json:"version"`
	Writes  int             `json:"writes"`
	Config  json.RawMessage `json:"config"` // RFC 7951

	// Startup is left out where it is the same as Config.
	Startup json.RawMessage `json:"startup,omitempty"`
}

// errStorage marks a write that failed through no fault of the request.
var errStorage = errors.New("cannot save the device's state")

// SavedWrites returns the count of writes in a state file, whose device may or
// may not be running.
func SavedWrites(stateFile string) (int, error) {
	s, err := readState(stateFile)
	return s.Writes, err
}

func readState(file string) (state, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return state{}, err
	}
	var s state
	// Another version may have any shape. Its number is decoded even then.
	if err := json.Unmarshal(data, &s); err != nil && s.Version <= stateVersion {
		return state{}, fmt.Errorf("%s is damaged: %w; restore it, or delete it to reset the device", file, err)
	}
	if s.Version != stateVersion {
		return state{}, fmt.Errorf("%s has format version %d, and this plumb reads version %d", file, s.Version, stateVersion)
	}
	return s, nil
}

func (d *Device) load() (found bool, err error) {
	if d.stateFile == "" {
		return false, nil
	}
	s, err := readState(d.stateFile)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	// Strictly, since what the models lack would be lost at the next save.
	config, errs := d.decode(nil, s.Config)
	saved := config
	if len(errs) == 0 && s.Startup != nil {
		saved, errs = d.decode(nil, s.Startup)
	}
	if len(errs) > 0 {
		return false, fmt.Errorf("%s does not fit the models: %w; restore the models, or delete the file to reset the device",
			d.stateFile, invalid(errs))
	}
	d.config, d.startup, d.writes = config, saved, s.Writes
	return true, nil
}

// save needs d.mu.
func (d *Device) save(config, saved tree.Node) error {
	if d.stateFile == "" {
		return nil
	}
	s := state{Version: stateVersion, Writes: d.writes, Config: codec.Encode(config)}
	if !tree.Equal(config, saved) {
		s.Startup = codec.Encode(saved)
	}
	data, err := json.Marshal(s)
	if err == nil {
		err = atomicfile.Write(d.stateFile, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errStorage, err)
	}
	return nil
}

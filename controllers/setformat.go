package controllers

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/plumb-net/plumb/internal/ledger"
)

// decodeFormat reads a JSON object that names its format.
func decodeFormat(data []byte, format int, into any) error {
	// The format is read alone first, since another one may have any shape.
	var head struct{ Format int }
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return err
	case head.Format > format:
		return fmt.Errorf("it has format %d, and this plumb reads format %d; %w", head.Format, format, ledger.ErrNewer)
	case head.Format != format:
		return errors.New("it names no format")
	}
	return json.Unmarshal(data, into)
}

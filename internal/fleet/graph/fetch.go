package graph

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
)

// Path is where a graph service answers.
const Path = "/api/upgrades_info/v1/graph"

// FetchTimeout is the longest that Fetch takes.
const FetchTimeout = 30 * time.Second

// A Source is one channel of a graph service.
type Source struct {
	URL     string // Path is added if it has none
	Channel string

	// PublicKey is one key or more in PEM. Unless it is nil, the graph must be
	// signed by one of them, and not be issued before NotBefore.
	PublicKey []byte
	NotBefore time.Time
}

// Fetch returns the graph of a channel. It takes all of a reply or nothing, and
// its request tells the service the channel alone.
func Fetch(ctx context.Context, s Source) (*Graph, error) {
	u, keys, err := s.check()
	if err != nil {
		return nil, err
	}
	// The rest of the URL may hold a password or a token.
	where := fmt.Sprintf("the graph of channel %s at %s://%s", s.Channel, u.Scheme, u.Host)
	header, body, err := get(ctx, u)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s: %w", where, err)
	}
	g, err := s.accept(keys, header, body)
	if err != nil {
		return nil, fmt.Errorf("%s is refused: %w", where, err)
	}
	return g, nil
}

// check returns the URL to ask, and the keys to trust.
func (s Source) check() (u *url.URL, keys []ed25519.PublicKey, err error) {
	u, err = url.Parse(s.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, nil, errors.New("the graph's URL must be of the form https://HOST or http://HOST:PORT, with a path or without")
	}
	if err := checkChannel(s.Channel); err != nil {
		return nil, nil, err
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = Path
	}
	query := u.Query()
	query.Set("channel", s.Channel)
	u.RawQuery = query.Encode()
	if s.PublicKey != nil {
		keys, err = parsePublicKeys(s.PublicKey)
	}
	return u, keys, err
}

func (s Source) accept(keys []ed25519.PublicKey, header http.Header, body []byte) (g *Graph, err error) {
	if len(body) > MaxSize {
		return nil, errTooLarge
	}
	if keys == nil {
		return parse(s.Channel, body)
	}
	issued, expires, err := s.verify(keys, header, body, time.Now())
	if err != nil {
		return nil, err
	}
	if g, err = parse(s.Channel, body); err != nil {
		return nil, err
	}
	g.Signed, g.Issued, g.Expires = true, issued, expires
	return g, nil
}

// get reads at most one byte more than MaxSize.
func get(ctx context.Context, u *url.URL) (http.Header, []byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, FetchTimeout, fmt.Errorf("no whole answer within %v", FetchTimeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, nil, withoutURL(err)
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "plumb")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, nil, withoutURL(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxSize+1))
	if response.StatusCode != http.StatusOK {
		status := fmt.Sprintf("it answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
		var reply errorReply
		if json.Unmarshal(body, &reply) == nil && reply.Kind != "" {
			status += ": " + plain(reply.Value)
		}
		return nil, nil, errors.New(status)
	}
	return response.Header, body, err
}

func withoutURL(err error) error {
	if inURL, ok := errors.AsType[*url.Error](err); ok {
		return inURL.Err
	}
	return err
}

// errorReply is the body of each of Cincinnati's errors.
type errorReply struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

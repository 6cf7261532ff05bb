// Package alerts asks a Prometheus whether a rollout may go on. It holds no state.
package alerts

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"
)

const (
	critical = `ALERTS{alertstate="firing",severity="critical"}`

	timeout  = 10 * time.Second
	maxReply = 4 << 20
)

// A Gate is a server of Prometheus's query API, and what to ask it.
type Gate struct {
	URL string

	// Query must give an instant vector. By default it is the critical alerts that fire.
	Query string

	// The rest is optional. CA is PEM.
	Token, Username, Password, CA string
}

type reply struct {
	Status, Error string
	Warnings      []string
	Data          struct {
		ResultType string
		Result     json.RawMessage
	}
}

// Firing returns the names of the series that the query gives, sorted. It
// returns none only if the server says, in full, that there are none.
func (g Gate) Firing(ctx context.Context) ([]string, error) {
	r, err := g.ask(ctx)
	if err != nil {
		return nil, err
	}
	var series []struct{ Metric map[string]string }
	switch {
	case r.Status != "success":
		return nil, fmt.Errorf("it refuses the query: %.300s", r.Error)
	case r.Data.ResultType != "vector" || json.Unmarshal(r.Data.Result, &series) != nil || series == nil:
		return nil, fmt.Errorf("the query gives a %.20q, and not an instant vector", r.Data.ResultType)
	case len(series) == 0 && len(r.Warnings) > 0:
		return nil, fmt.Errorf("its answer may be partial: %.300s", r.Warnings[0])
	}
	var names []string
	for _, s := range series {
		names = append(names, fmt.Sprintf("%.100s", cmp.Or(s.Metric["alertname"], s.Metric["__name__"], "the gate's query")))
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (g Gate) ask(ctx context.Context) (r reply, err error) {
	address, err := url.Parse(g.URL)
	if err != nil {
		return r, errors.Unwrap(err)
	}
	address = address.JoinPath("api/v1/query")
	query := address.Query()
	query.Set("query", cmp.Or(g.Query, critical))
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return r, err
	}
	if g.Token != "" {
		request.Header.Set("Authorization", "Bearer "+g.Token)
	} else if g.Username != "" {
		request.SetBasicAuth(g.Username, g.Password)
	}
	client, err := g.client()
	if err != nil {
		return r, err
	}
	response, err := client.Do(request)
	if err != nil {
		return r, errors.Unwrap(err) // without the URL
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch {
	case err != nil:
		return r, err
	case len(body) > maxReply:
		return r, fmt.Errorf("its answer is over the limit of %d MiB", maxReply>>20)
	case json.Unmarshal(body, &r) != nil || r.Status != "error" && (r.Status != "success" || response.StatusCode != http.StatusOK):
		return r, fmt.Errorf("its answer, with status %d, is not one of Prometheus's query API", response.StatusCode)
	}
	return r, nil
}

func (g Gate) client() (*http.Client, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if g.CA != "" {
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(g.CA)) {
			return nil, errors.New("ca.crt holds no PEM certificate")
		}
	}
	// The login is for this server alone.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: stay}, nil
}

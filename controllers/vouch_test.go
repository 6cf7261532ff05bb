package controllers

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func TestOnlyOwnAndLeadingDataServersAreVouchedFor(t *testing.T) {
	var stored leaseServer
	cluster := httptest.NewServer(&stored)
	defer cluster.Close()
	cfg := &rest.Config{Host: cluster.URL, ContentConfig: rest.ContentConfig{ContentType: "application/json"}}
	election := Election{Enabled: true, Namespace: "system"}

	standby, leader := Options{Election: election}, Options{Election: election, Shard: "east", own: &ownServer{}}
	vouch, err := standby.Voucher(cfg)
	lock, lockErr := newLock(cfg, leader, "leader")
	if err := errors.Join(err, lockErr); err != nil {
		t.Fatal(err)
	}
	standby.own.name.Store(serverName("own:1", "own"))
	check := func(shard, address, key string, want bool) {
		t.Helper()
		target := &v1alpha1.Target{}
		target.Labels, target.Status.DataServer, target.Status.DataServerKey = map[string]string{v1alpha1.LabelShard: shard}, address, key
		if err := vouch(t.Context(), target); (err == nil) != want {
			t.Errorf("shard %q, %s with the key %q: %v", shard, address, key, err)
		}
	}
	record := resourcelock.LeaderElectionRecord{HolderIdentity: "leader"}
	leader.own.name.Store(serverName("east:1", "first"))
	if err := lock.Create(t.Context(), record); err != nil {
		t.Fatal(err)
	}
	check("", "own:1", "own", true)
	check("east", "east:1", "first", true)
	check("east", "east:1", "other", false)
	check("east", "other:1", "first", false)
	check("west", "east:1", "first", false)

	leader.own.name.Store(serverName("east:1", "second"))
	if err := lock.Update(t.Context(), record); err != nil {
		t.Fatal(err)
	}
	check("east", "east:1", "first", false)
	check("east", "east:1", "second", true)
}

// A leaseServer is an API server that has only the Lease of the shard east.
type leaseServer struct {
	mu   sync.Mutex
	body []byte
}

func (l *leaseServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.Method != http.MethodGet {
		l.body, _ = io.ReadAll(r.Body)
	} else if !strings.HasSuffix(r.URL.Path, "/namespaces/system/leases/plumb-east") {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(l.body)
}

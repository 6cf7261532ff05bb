package controlplane

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"time"

	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3rpc"
	"go.etcd.io/etcd/server/v3/storage/datadir"
	"go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/test/bufconn"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/server/egressselector"
	"k8s.io/apiserver/pkg/storage/storagebackend"
)

const (
	// pipeSize is the buffer of each direction of each connection to etcd.
	pipeSize = 64 << 10

	// keyPrefix starts the keys of all objects.
	keyPrefix = "/registry"
)

// etcd is a one-member etcd that is reached through memory. With no socket,
// nothing outside the process can go around the API server, and the length of
// the directory's path does not matter.
type etcd struct {
	member *embed.Etcd
	client *clientv3.Client
	server *grpc.Server
	pipes  *bufconn.Listener

	// history is how long the API server is to keep old revisions.
	history time.Duration
}

func startEtcd(ctx context.Context, dir string) (*etcd, error) {
	failure := &failureHook{dir: dir}
	member, err := startMember(dir, failure)
	if err != nil {
		return nil, fmt.Errorf("starting etcd: %w", err)
	}
	select {
	case <-member.Server.ReadyNotify():
	case <-ctx.Done():
		member.Close()
		return nil, fmt.Errorf("starting etcd: %w", ctx.Err())
	}
	failure.started.Store(true)
	// The API server's clients ping more often than gRPC allows by default.
	pings := grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true})
	e := &etcd{
		member: member, client: v3client.New(member.Server),
		server: v3rpc.Server(member.Server, nil, nil, pings), pipes: bufconn.Listen(pipeSize),
	}
	go e.server.Serve(e.pipes) //nolint:errcheck // An in-memory listener fails only by being closed.
	return e, nil
}

func startMember(dir string, failure *failureHook) (_ *embed.Etcd, err error) {
	if err := checkDatabase(datadir.ToBackendFileName(dir)); err != nil {
		return nil, err
	}
	c := embed.NewConfig()
	c.Dir = dir
	c.ListenPeerUrls, c.ListenClientUrls = nil, nil
	// A lone member waits out one election timeout at every start.
	c.TickMs, c.ElectionMs = 20, 100
	c.WatchProgressNotifyInterval = 5 * time.Second
	c.ZapLoggerBuilder = embed.NewZapLoggerBuilder(etcdLogger().WithOptions(zap.WithFatalHook(failure), zap.WithPanicHook(failure)))
	c.QuotaBackendBytes = quota
	// These are kept in memory for other members to catch up on.
	c.SnapshotCatchUpEntries = 100
	// etcd keeps its logs back to the last snapshot, and a write may have 1.5 MiB.
	c.SnapshotCount = 200

	// etcd reports damaged files by panicking or exiting.
	defer func() {
		if r := recover(); r != nil {
			err = cmp.Or(lackOfRoom(dir), fmt.Errorf("%s is damaged: %v", dir, r))
		}
	}()
	return embed.StartEtcd(c)
}

// checkDatabase tries the file first, because etcd opens it on a goroutine
// whose panic cannot be recovered.
func checkDatabase(path string) error {
	if !fileutil.Exist(path) {
		return nil
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, Timeout: time.Second})
	if err != nil {
		return fmt.Errorf("%s is damaged or unreadable: %w; restore it, or use a new directory", path, err)
	}
	return db.Close()
}

func (e *etcd) transport() storagebackend.TransportConfig {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) { return e.pipes.DialContext(ctx) }
	return storagebackend.TransportConfig{
		ServerList:     []string{"in-process"},
		EgressLookup:   func(egressselector.NetworkContext) (utilnet.DialFunc, error) { return dial, nil },
		TracerProvider: noop.NewTracerProvider(),
	}
}

func (e *etcd) close() error {
	e.server.Stop()
	_ = e.client.Close() // With no connection to close, it reports its own cancellation.
	e.member.Close()
	return nil
}

package controlplane

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver"
	crdoptions "k8s.io/apiextensions-apiserver/pkg/cmd/server/options"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/value"
	"k8s.io/apiserver/pkg/storage/value/encrypt/identity"
	"k8s.io/apiserver/pkg/storage/value/encrypt/secretbox"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/webhook"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	basecompatibility "k8s.io/component-base/compatibility"
)

// watchGrace is how long Close gives watches to end. Without one, it would
// wait a minute for clients that never hang up.
const watchGrace = 2 * time.Second

// startAPIServer returns once the server is ready. It cannot be interrupted,
// because the API server exits the process if stopped while it is starting.
func startAPIServer(l net.Listener, db *etcd, st state) (stop func() error, err error) {
	s, err := newAPIServer(l, db, st)
	if err != nil {
		return nil, err
	}
	prepared := s.PrepareRun()
	running, cancel := context.WithCancel(context.Background())
	starting, abort := context.WithTimeout(context.Background(), startTimeout)
	defer abort()
	done := make(chan error, 1)
	go func() {
		done <- prepared.RunWithContext(running)
		abort()
	}()
	stop = func() error {
		cancel()
		return <-done
	}
	if err := awaitPaths(starting, st.clientConfig(), "/readyz"); err != nil {
		return nil, errors.Join(err, stop())
	}
	return stop, nil
}

func newAPIServer(l net.Listener, db *etcd, st state) (*server.GenericAPIServer, error) {
	c, err := genericConfig(l, st)
	if err != nil {
		return nil, err
	}
	guard := &namespaceGuard{}
	c.AdmissionControl = guard

	storage := options.NewEtcdOptions(storagebackend.NewDefaultConfig(keyPrefix, apiserver.Codecs.LegacyCodec(apiextensionsv1.SchemeGroupVersion)))
	storage.StorageConfig.Transport = db.transport()
	storage.StorageConfig.CompactionInterval = db.history
	storage.StorageConfig.CountMetricPollPeriod = 0
	storage.StorageConfig.DBMetricPollInterval = 0
	storage.SkipHealthEndpoints = true
	// With no collector to remove them, the finalizers of foreground and
	// orphaning deletion would stay for ever.
	storage.EnableGarbageCollection = false
	if err := storage.ApplyTo(&c.Config); err != nil {
		return nil, err
	}

	config := apiserver.Config{GenericConfig: c, ExtraConfig: apiserver.ExtraConfig{
		CRDRESTOptionsGetter: crdoptions.NewCRDRESTOptionsGetter(*storage, c.ResourceTransformers, c.StorageObjectCountTracker),
		MasterCount:          1,
		ServiceResolver:      webhook.NewDefaultServiceResolver(),
	}}
	s, err := config.Complete().New(server.NewEmptyDelegate())
	if err != nil {
		return nil, err
	}
	if guard.namespaces, err = installBuiltins(s.GenericAPIServer, *storage, c.ResourceTransformers); err != nil {
		s.GenericAPIServer.Destroy()
		return nil, err
	}
	installDiscovery(s)
	s.GenericAPIServer.Handler.NonGoRestfulMux.UnlistedHandle(backupPath, backupHandler(db, st))
	return s.GenericAPIServer, nil
}

func genericConfig(l net.Listener, st state) (*server.RecommendedConfig, error) {
	cert, err := dynamiccertificates.NewStaticCertKeyContent("serving", st.Cert, st.Key)
	if err != nil {
		return nil, fmt.Errorf("loading the serving certificate: %w", err)
	}
	c := server.NewRecommendedConfig(apiserver.Codecs)
	c.SecureServing = &server.SecureServingInfo{Listener: l, Cert: cert, MinTLSVersion: tls.VersionTLS12, HTTP2MaxStreamsPerConnection: 1000}
	c.ExternalAddress = l.Addr().String()
	c.LoopbackClientConfig = st.clientConfig()
	c.LoopbackClientConfig.BearerToken = rand.Text()
	c.Authentication.Authenticator = authenticatorfactory.NewFromTokens(map[string]*user.DefaultInfo{
		st.Token: {Name: "admin", Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated}},
	}, nil)
	c.Authorization.Authorizer = authorizerfactory.NewPrivilegedGroups(user.SystemPrivilegedGroup)
	c.ResourceTransformers = secretsEncryption(st.SecretsKey)

	c.EffectiveVersion = libraryVersion{compatibility.DefaultBuildEffectiveVersion()}
	c.MergedResourceConfig = apiserver.DefaultAPIResourceConfigSource()
	c.ShutdownWatchTerminationGracePeriod = watchGrace
	c.EnableProfiling = false
	c.LongRunningFunc = orBackup(c.LongRunningFunc)

	namer := openapinamer.NewDefinitionNamer(apiserver.Scheme, clientscheme.Scheme)
	c.OpenAPIConfig = server.DefaultOpenAPIConfig(openAPIDefinitions, namer)
	c.OpenAPIV3Config = server.DefaultOpenAPIV3Config(openAPIDefinitions, namer)
	return c, nil
}

// secretsEncryption is the key that encrypts Secrets in etcd. Other kinds are
// stored as they are.
type secretsEncryption [secretsKeySize]byte

func (key secretsEncryption) TransformerForResource(r schema.GroupResource) value.Transformer {
	if r != (schema.GroupResource{Resource: "secrets"}) {
		return identity.NewEncryptCheckTransformer()
	}
	return value.NewPrefixTransformers(nil, value.PrefixTransformer{
		Prefix:      []byte("k8s:enc:secretbox:v1:plumb:"),
		Transformer: secretbox.NewSecretboxTransformer(key),
	})
}

// libraryVersion reports the Kubernetes release that the libraries come from.
// Their own git version is a placeholder, which kubectl cannot parse.
type libraryVersion struct {
	basecompatibility.EffectiveVersion
}

func (v libraryVersion) Info() *version.Info {
	info := v.EffectiveVersion.Info()
	info.GitVersion = fmt.Sprintf("v%s.%s.0+plumb", info.Major, info.Minor)
	info.GitCommit = ""
	return info
}

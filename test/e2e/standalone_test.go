package e2e

import (
	"net"
	"path/filepath"
	"testing"
)

// The devices run in the test's process, so they outlive plumb and its folder.
func TestStandalone(t *testing.T) {
	Run(t, "test/e2e/testdata/standalone/*.txtar", func(t testing.TB, work string) Site {
		taken, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		t.Cleanup(func() { taken.Close() })
		dir := filepath.Join(work, "data")
		return Site{
			Operator: []string{"serve", "--standalone", "--dir", dir}, Started: "msg=serving",
			Kubeconfig: filepath.Join(dir, "kubeconfig"),
			Audit:      filepath.Join(work, "audit.log"), PrintsAudit: true,
			Env: map[string]string{"TAKEN": taken.Addr().String()},
		}
	})
}

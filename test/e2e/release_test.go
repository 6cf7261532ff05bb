package e2e

import "testing"

// Releases are the same over every protocol, so these scripts run once.
func TestReleases(t *testing.T) { Run(t, "test/e2e/testdata/releases/*.txtar", Lab) }

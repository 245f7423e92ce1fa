// Package e2e tests the built binaries, as users run them.
package e2e

import (
	"testing"

	"sluice/internal/clustertest"
)

func TestMain(m *testing.M) { clustertest.Main(m) }

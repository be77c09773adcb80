// Package ingest_test checks the ways into a local store. A file's prefix is its topic:
//
//	copy         `cindex ingest pqs`, from a store in another database
//	network      the filters of `cindex init --scan`, through the queries in their manual
//	participant  `cindex ingest ledger`, against a participant on loopback
//	scan         `cindex ingest scan`, against a Scan on loopback
package ingest_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

//go:build npm

package serve_test

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const clientFolder = "testdata/client"

func TestNPMQueries(t *testing.T) {
	installClient(t)
	p := harness.New(t, coinLedger)
	node := exec.CommandContext(t.Context(), "node", clientFolder+"/client.js", p.ServeAuth().URL+"/graphql")
	node.Env, node.Stderr = append(os.Environ(), "TOKEN="+p.Token("reader", "alice", "bob")), t.Output()
	if out, err := node.Output(); err != nil || string(out) != "a2 a3\nb1 a1\n" {
		t.Errorf("the client printed %q, with error %v", out, err)
	}
}

// installClient does nothing when this lockfile is the one that was installed last.
func installClient(t *testing.T) {
	for _, program := range []string{"node", "npm"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("install %s to test with a real GraphQL client", program)
		}
	}
	const stamp = clientFolder + "/node_modules/.installed"
	lock, err := os.ReadFile(clientFolder + "/package-lock.json")
	must(t, err)
	if installed, _ := os.ReadFile(stamp); bytes.Equal(installed, lock) {
		return
	}
	npm := exec.CommandContext(t.Context(), "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	npm.Dir, npm.Stderr = clientFolder, t.Output()
	must(t, npm.Run())
	must(t, os.WriteFile(stamp, lock, 0o644))
}

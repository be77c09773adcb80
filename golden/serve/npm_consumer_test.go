//go:build npm

package serve_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestNPMConsumer(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"node", "npm"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("install %s to test the TypeScript consumer", program)
		}
	}
	dir := filepath.Join(harness.Root(t), "examples/consumers/typescript")
	var sources []byte
	for _, name := range []string{"package-lock.json", "tsconfig.json", "consumer.ts"} {
		sources = append(sources, harness.ReadFile(t, filepath.Join(dir, name))...)
	}
	stamp := filepath.Join(dir, "node_modules/.built")
	if built, _ := os.ReadFile(stamp); !bytes.Equal(built, sources) {
		run(t, dir, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
		run(t, dir, "npm", "exec", "--no", "tsc")
		must(t, os.WriteFile(stamp, sources, 0o644))
	}
	testConsumer(t, "node", filepath.Join(dir, "dist/consumer.js"))
}

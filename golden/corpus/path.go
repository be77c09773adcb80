package corpus

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var moduleRoot = sync.OnceValues(func() (string, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(goMod))), err
})

// Root returns the folder of the checkout.
func Root() (string, error) { return moduleRoot() }

// Path returns a path in the folder of outside data beside the checkout. Without
// that path the test is skipped, or fails when CI is set.
func Path(t testing.TB, elements ...string) string {
	t.Helper()
	root, err := Root()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(root, "..", "shared", filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("CI needs the outside test data: %v", err)
		}
		t.Skipf("the outside test data is absent: %v", err)
	}
	return path
}

// Read returns the text of the file at such a path.
func Read(t testing.TB, elements ...string) string {
	t.Helper()
	data, err := os.ReadFile(Path(t, elements...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

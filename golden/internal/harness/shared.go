package harness

import (
	"encoding/json"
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
func Root(t testing.TB) string {
	t.Helper()
	root, err := moduleRoot()
	must(t, err)
	return root
}

// Shared returns a path in the folder of outside data beside the checkout. Without
// that path the test is skipped, or fails when CI is set.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("CI needs the outside test data: %v", err)
		}
		t.Skipf("the outside test data is absent: %v", err)
	}
	return path
}

// Recordings returns the names of the recorded ledgers, such as "iou".
func Recordings(t testing.TB) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(Shared(t, "data", "ledgers"), "*.jsonl"))
	must(t, err)
	if len(names) == 0 {
		t.Fatal("the folder of recorded ledgers is empty")
	}
	for i, path := range names {
		names[i] = strings.TrimSuffix(filepath.Base(path), ".jsonl")
	}
	return names
}

// RecordingPath returns the file of a recorded ledger.
func RecordingPath(t testing.TB, name string) string {
	t.Helper()
	return Shared(t, "data", "ledgers", name+".jsonl")
}

// Recording returns the transactions of a recorded ledger.
func Recording(t testing.TB, name string) (transactions []Transaction) {
	t.Helper()
	for line := range strings.Lines(ReadFile(t, RecordingPath(t, name))) {
		var transaction Transaction
		must(t, json.Unmarshal([]byte(line), &transaction))
		transactions = append(transactions, transaction)
	}
	return transactions
}

// ReadFile returns the text of a file.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

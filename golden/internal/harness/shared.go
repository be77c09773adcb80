package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/corpus"
)

// Root returns the folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	root, err := corpus.Root()
	must(t, err)
	return root
}

// Recordings returns the names of the recorded ledgers, such as "iou".
func Recordings(t testing.TB) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(corpus.Path(t, "data", "ledgers"), "*.jsonl"))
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
	return corpus.Path(t, "data", "ledgers", name+".jsonl")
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

package grammar_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/cindex-project/cindex/grammar"
)

// readCases decodes a JSON Lines file of the conformance corpus.
func readCases[T any](t *testing.T, name string) []T {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "shared", "conformance", name))
	if os.IsNotExist(err) && os.Getenv("CI") == "" {
		t.Skipf("the conformance corpus is absent: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
	var cases []T
	for line := range bytes.Lines(data) {
		cases = append(cases, decode[T](t, line))
	}
	return cases
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return value
}

func TestValidationConformance(t *testing.T) {
	type validationCase struct {
		Source, Why   string
		Where, Select *string
		Valid         bool
	}
	for _, c := range readCases[validationCase](t, "validation.jsonl") {
		file := fmt.Sprintf("name = 'a'\nversion = 1\nsource = %q\n", c.Source)
		if c.Where != nil {
			file += fmt.Sprintf("where = %q\n", *c.Where)
		}
		if c.Select == nil {
			c.Select = new(".contract_id")
		}
		file += fmt.Sprintf("[select]\nvalue = %q\n", *c.Select)
		if _, err := grammar.Parse("a.toml", []byte(file)); (err == nil) != c.Valid {
			t.Errorf("valid = %v (%s), but got %v for\n%s", c.Valid, c.Why, err, file)
		}
	}
}

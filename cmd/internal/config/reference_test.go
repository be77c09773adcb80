package config

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type described struct {
	Properties map[string]described
	Items      *described
}

func (d described) keys(prefix string) (keys []string) {
	if d.Items != nil {
		return d.Items.keys(prefix)
	}
	for name, inner := range d.Properties {
		keys = append(append(keys, prefix+name), inner.keys(prefix+name+".")...)
	}
	return keys
}

func TestTheJSONSchemaAndTheManualHaveEveryKey(t *testing.T) {
	var schema described
	if err := json.Unmarshal([]byte(JSONSchema), &schema); err != nil {
		t.Fatal(err)
	}
	known := slices.Sorted(slices.Values(knownKeys(reflect.TypeFor[Config](), "")))
	if got := slices.Sorted(slices.Values(schema.keys(""))); !slices.Equal(got, known) {
		t.Errorf("the schema has %q, and the file %q", got, known)
	}
	manual, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range known {
		if last := key[strings.LastIndex(key, ".")+1:]; !regexp.MustCompile("[`.[]" + last + "[]`.]").Match(manual) {
			t.Errorf("docs/configuration.md lacks %s", key)
		}
	}
}

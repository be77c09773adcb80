package grammar

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
)

func TestTheJSONSchemaHasEveryKey(t *testing.T) {
	type table struct{ Properties map[string]json.RawMessage }
	var schema struct{ Then, Else table }
	if err := json.Unmarshal([]byte(JSONSchema), &schema); err != nil {
		t.Fatal(err)
	}
	for described, known := range map[*table][]key{&schema.Then: viewKeys, &schema.Else: keys} {
		var names []string
		for _, key := range known {
			names = append(names, key.name)
		}
		if got := slices.Sorted(maps.Keys(described.Properties)); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
			t.Errorf("the schema has %q, and a file %q", got, names)
		}
	}
}

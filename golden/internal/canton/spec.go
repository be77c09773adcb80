package canton

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/cindex-project/cindex/golden/corpus"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

// specs holds the official specifications of all releases, each loaded when first needed.
var specs = struct {
	sync.Mutex
	compiler *jsonschema.Compiler
	loaded   map[string]bool
}{compiler: jsonschema.NewCompiler(), loaded: map[string]bool{}}

func loadSpec(t testing.TB, file string) {
	path := corpus.Path(t, "data", "specs", file)
	specs.Lock()
	defer specs.Unlock()
	if specs.loaded[file] {
		return
	}
	var document any
	if err := yaml.Unmarshal([]byte(harness.ReadFile(t, path)), &document); err != nil {
		t.Fatal(err)
	}
	if err := specs.compiler.AddResource("spec:///"+file, closed(decode(encode(document)))); err != nil {
		t.Fatal(err)
	}
	specs.loaded[file] = true
}

// closed makes the schemas that requests use refuse unknown members, so that a misspelt one fails.
func closed(document any) any {
	for name, schema := range document.(Object)["components"].(Object)["schemas"].(Object) {
		if strings.HasSuffix(name, "Request") || strings.HasSuffix(name, "Format") || strings.Contains(name, "Filter") {
			if schema := schema.(Object); schema["properties"] != nil {
				schema["additionalProperties"] = false
			}
		}
	}
	return document
}

// conform fails the test unless the JSON matches the schema at a pointer. Real
// servers send nulls that the schemas do not allow, so those are dropped first.
func (s *Server) conform(kind, pointer string, data []byte) {
	if s.Release == "" {
		return
	}
	specs.Lock()
	schema, err := specs.compiler.Compile(fmt.Sprintf("spec:///ledger-%s-%s.yaml#%s", kind, s.specified(), pointer))
	specs.Unlock()
	if err == nil {
		err = schema.Validate(withoutNulls(decode(data)))
	}
	if err != nil {
		s.t.Errorf("%.300s\nis not what Canton %s specifies: %.1500v", data, s.Release, err)
	}
}

// specified is the release whose specification applies.
func (s *Server) specified() string { return min(s.Release, "3.5") }

// conformRequest is conform with what 3.6 and 3.7 have changed: the legacy fields are refused, and one is new.
func (s *Server) conformRequest(kind, pointer string, data []byte) {
	asked, _ := decode(data).(Object)
	if asked["verbose"] != nil || asked["filter"] != nil {
		s.t.Errorf("%.300s has a legacy field", data)
	}
	if s.Release == "3.7" {
		delete(asked, "includeIncompleteReassignments")
	}
	s.conform(kind, pointer, encode(asked))
}

// operation points into the OpenAPI document by a pattern such as "GET /v2/version".
func operation(pattern, part string) string {
	method, path, _ := strings.Cut(pattern, " ")
	path = strings.NewReplacer("/", "~1", "{user}", "%7Buser-id%7D").Replace(path)
	return "/paths/" + path + "/" + strings.ToLower(method) + "/" + part + "/content/application~1json/schema"
}

func withoutNulls(value any) any {
	switch value := value.(type) {
	case Object:
		for key, member := range value {
			if withoutNulls(member) == nil {
				delete(value, key)
			}
		}
	case []any:
		for _, element := range value {
			withoutNulls(element)
		}
	}
	return value
}

func decode(data []byte) any {
	value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(data)) // Nil matches no schema.
	return value
}

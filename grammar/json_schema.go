package grammar

import _ "embed"

// JSONSchema describes a filter file to editors.
//
//go:embed filter.schema.json
var JSONSchema string

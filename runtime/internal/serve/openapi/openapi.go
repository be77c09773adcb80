// Package openapi writes the OpenAPI document of the HTTP API. Each index has types of its own, so that a generated client knows its columns.
package openapi

import (
	"embed"
	"encoding/json"
	"maps"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

var (
	// fixed is the part of the document that no index changes.
	//
	//go:embed openapi.json
	fixed []byte
	// parts each add "paths" and "components" to it.
	//
	//go:embed openapi_*.json
	parts embed.FS
)

type object = map[string]any

// Document returns the document for some indexes.
func Document(indexes []*catalog.Index) ([]byte, error) {
	var document object
	if err := json.Unmarshal(fixed, &document); err != nil {
		return nil, err
	}
	paths := document["paths"].(object)
	schemas := document["components"].(object)["schemas"].(object)
	if err := addParts(paths, schemas); err != nil {
		return nil, err
	}
	addTests(schemas)
	schemas["Groups"] = page(named("Totals"))
	for _, index := range indexes {
		t := newTable(index, indexes)
		maps.Copy(paths, t.paths())
		for suffix, schema := range t.schemas() {
			schemas[index.TypeName()+suffix] = schema
		}
	}
	return json.MarshalIndent(document, "", "  ")
}

func addParts(paths, schemas object) error {
	files, err := parts.ReadDir(".")
	for i := 0; err == nil && i < len(files); i++ {
		var part struct {
			Paths      object
			Components struct{ Schemas object }
		}
		data, _ := parts.ReadFile(files[i].Name()) // It was just listed.
		err = json.Unmarshal(data, &part)
		maps.Copy(paths, part.Paths)
		maps.Copy(schemas, part.Components.Schemas)
	}
	return err
}

func named(name string) object { return object{"$ref": "#/components/schemas/" + name} }

func arrayOf(items object) object { return object{"type": "array", "items": items} }

func plain(kind, description string) object { return object{"type": kind, "description": description} }

func closed(properties object) object {
	return object{"type": "object", "additionalProperties": false, "properties": properties}
}

// with returns a schema with one more key. OpenAPI 3.0 ignores what stands beside a reference, so that is wrapped.
func with(schema object, key string, value any) object {
	if schema["$ref"] != nil {
		return object{"allOf": []object{schema}, key: value}
	}
	schema = maps.Clone(schema)
	schema[key] = value
	return schema
}

func page(document object) object {
	offset := object{"type": "integer", "format": "int64"}
	return object{
		"type":     "object",
		"required": []string{"documents", "next", "offset", "history_from", "state", "time", "rejected"},
		"properties": object{
			"documents": arrayOf(document), "next": object{"type": "string", "nullable": true}, "offset": with(offset, "nullable", true),
			"history_from": named("HistoryFrom"), "state": plain("string", "The index's state"),
			"time":     object{"type": "string", "format": "date-time", "nullable": true, "description": "The ledger time that the index has reached"},
			"rejected": with(offset, "description", "The skipped records that the caller may see"),
			"count":    offset, "as_of": with(offset, "description", "The offset that as_of stood for"),
		},
	}
}

package http

import (
	"context"
	"embed"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// fixedOpenAPI is the part of the document that no index changes.
//
//go:embed openapi.json
var fixedOpenAPI []byte

// openAPIParts each add "paths" and "components" to it.
//
//go:embed openapi_*.json
var openAPIParts embed.FS

type object = map[string]any

func addOpenAPIParts(paths, schemas object) error {
	files, err := openAPIParts.ReadDir(".")
	for i := 0; err == nil && i < len(files); i++ {
		var part struct {
			Paths      object
			Components struct{ Schemas object }
		}
		data, _ := openAPIParts.ReadFile(files[i].Name()) // It was just listed.
		err = json.Unmarshal(data, &part)
		maps.Copy(paths, part.Paths)
		maps.Copy(schemas, part.Components.Schemas)
	}
	return err
}

func (a *api) openAPI(ctx context.Context, _ *http.Request) ([]byte, error) {
	indexes, err := catalog.All(ctx, a.pool)
	if err != nil {
		return nil, err
	}
	var document object
	if err := json.Unmarshal(fixedOpenAPI, &document); err != nil {
		return nil, err
	}
	paths := document["paths"].(object)
	schemas := document["components"].(object)["schemas"].(object)
	if err := addOpenAPIParts(paths, schemas); err != nil {
		return nil, err
	}
	for _, index := range indexes {
		paths["/query/"+index.Name] = object{"post": queryOperation(index), "get": urlQueryOperation(index)}
		// An index's name is in lower case, so it cannot be that of a fixed schema.
		schemas[index.Name] = documentSchema(index, indexes)
	}
	return json.MarshalIndent(document, "", "  ")
}

func schemaNamed(name string) object { return object{"$ref": "#/components/schemas/" + name} }

func jsonContent(schema object) object { return object{"application/json": object{"schema": schema}} }

func queryOperation(index *catalog.Index) object {
	page := object{
		"type":     "object",
		"required": []string{"documents", "next", "offset", "history_from"},
		"properties": object{
			"documents":    object{"type": "array", "items": schemaNamed(index.Name)},
			"next":         object{"type": "string", "nullable": true},
			"offset":       object{"type": "integer", "format": "int64", "nullable": true},
			"history_from": schemaNamed("HistoryFrom"),
			"count":        object{"type": "integer", "format": "int64"},
		},
	}
	summary := "Query the " + index.Kind() + " index " + index.Name
	if index.RollupOf != "" {
		summary = "Query the rollup " + index.Name + " of index " + index.RollupOf
	} else if index.View != nil {
		summary = "Query the view " + index.Name
	}
	return object{
		"operationId": "query_" + index.Name,
		"summary":     summary,
		"requestBody": object{"content": jsonContent(schemaNamed("Request"))},
		"responses": object{
			"200":     object{"description": "One page", "content": jsonContent(page)},
			"304":     object{"description": "The page has the ETag that If-None-Match names"},
			"default": object{"$ref": "#/components/responses/Problem"},
		},
	}
}

func urlQueryOperation(index *catalog.Index) object {
	operation := queryOperation(index)
	delete(operation, "requestBody")
	operation["operationId"] = "get_" + index.Name
	operation["parameters"] = []object{{"name": "q", "in": "query", "content": jsonContent(schemaNamed("Request"))}}
	return operation
}

// documentSchema requires no property, since a request's fields can leave any out.
func documentSchema(index *catalog.Index, served []*catalog.Index) object {
	properties := object{}
	for _, column := range index.Columns {
		schema := valueSchema(column.Type)
		schema["nullable"] = !column.NotNull
		properties[column.Name] = schema
	}
	var names []string
	for _, relation := range index.Relations {
		if slices.ContainsFunc(served, func(target *catalog.Index) bool { return target.Name == relation.To }) {
			properties[relation.Name] = object{"type": "array", "items": schemaNamed(relation.To), "description": "Present when included"}
			names = append(names, relation.Name)
		}
	}
	if names != nil {
		properties[query.TruncatedKey] = object{
			"type": "array", "items": object{"type": "string", "enum": names},
			"description": "The included relations that have more documents than their limit. Absent when there is none",
		}
	}
	return object{"type": "object", "properties": properties}
}

func valueSchema(kind catalog.Type) object {
	switch kind {
	case catalog.Numeric:
		return object{"type": "string", "format": "decimal", "pattern": `^-?[0-9]+(\.[0-9]+)?$`}
	case catalog.Bigint:
		return object{"type": "integer", "format": "int64"}
	case catalog.Integer:
		return object{"type": "integer", "format": "int32"}
	case catalog.Time:
		return object{"type": "string", "format": "date-time"}
	case catalog.Text:
		return object{"type": "string"}
	case catalog.Boolean:
		return object{"type": "boolean"}
	case catalog.TextArray:
		return object{"type": "array", "items": object{"type": "string"}}
	}
	return object{"description": "Any JSON value"}
}

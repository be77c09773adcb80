package openapi

import (
	"maps"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// table is an index, with the relations whose targets are served.
type table struct {
	*catalog.Index
	targets map[string]*catalog.Index
	goNames map[string]string
}

func newTable(index *catalog.Index, served []*catalog.Index) table {
	t, names := table{Index: index, targets: map[string]*catalog.Index{}}, []string{"$and", "$or", "$not", query.TruncatedKey}
	for _, column := range index.Columns {
		names = append(names, column.Name)
	}
	for _, relation := range index.Relations {
		if i := slices.IndexFunc(served, func(target *catalog.Index) bool { return target.Name == relation.To }); i >= 0 {
			if t.targets[relation.Name] = served[i]; !slices.Contains(names, relation.Name) {
				names = append(names, relation.Name)
			}
		}
	}
	t.goNames = goNames(names)
	return t
}

func typeOf(index *catalog.Index, suffix string) object { return named(index.TypeName() + suffix) }

// schemas returns the index's types by their suffixes. No suffix ends in another, and no fixed schema in one.
func (t table) schemas() map[string]object {
	return map[string]object{
		"Row": t.row(), "Page": page(typeOf(t.Index, "Row")), "Filter": t.filter(), "Field": t.enum("Field", ""), "Sort": t.enum("Sort", "", "-"),
		"Include": closed(t.shaping()), "Query": t.query(), "Grouping": t.grouping(),
	}
}

func (t table) goNamed(properties object) object {
	for name, schema := range properties {
		properties[name] = with(schema.(object), "x-go-name", t.goNames[name])
	}
	return properties
}

// row requires no property, since a request's fields can leave any out.
func (t table) row() object {
	properties := object{}
	for name, target := range t.targets {
		properties[name] = with(arrayOf(typeOf(target, "Row")), "description", "Present when included")
		properties[query.TruncatedKey] = with(kinds[catalog.TextArray].value, "description", "The included relations that have more documents than their limit")
	}
	for _, column := range t.Columns {
		if properties[column.Name] == nil {
			properties[column.Name] = valueOf(column)
		}
	}
	return object{"type": "object", "properties": t.goNamed(properties)}
}

func (t table) filter() object {
	own := typeOf(t.Index, "Filter")
	properties := object{"$and": arrayOf(own), "$or": arrayOf(own), "$not": own}
	for name, target := range t.targets {
		properties[name] = closed(object{"$any": with(typeOf(target, "Filter"), "x-go-name", "Any")})
	}
	for _, column := range t.Columns {
		properties[column.Name] = named(kinds[column.Type].stem + "Test")
	}
	return closed(t.goNamed(properties))
}

// enum lists the columns, each after every sign.
func (t table) enum(suffix string, signs ...string) object {
	var values, constants []string
	for _, column := range t.Columns {
		for _, sign := range signs {
			values = append(values, sign+column.Name)
			constants = append(constants, t.TypeName()+suffix+map[string]string{"-": "Descending"}[sign]+t.goNames[column.Name])
		}
	}
	return object{"type": "string", "enum": values, "x-enum-varnames": constants}
}

// shaping has the keys that a request shares with an include.
func (t table) shaping() object {
	properties := object{
		"filter": typeOf(t.Index, "Filter"), "sort": arrayOf(typeOf(t.Index, "Sort")), "fields": arrayOf(typeOf(t.Index, "Field")),
		"limit": object{"type": "integer", "minimum": 1, "maximum": query.MaxLimit, "description": "100 if absent"},
	}
	if t.Shape.EndedBy != "" {
		properties["live"] = plain("boolean", "Only active contracts")
	}
	return properties
}

func (t table) reading() object {
	properties := t.shaping()
	maps.Copy(properties, object{
		"after": with(plain("string", "The next of the page before"), "nullable", true), "count": plain("boolean", "Also count the matching documents on all pages"),
		"min_offset":  object{"type": "integer", "format": "int64", "minimum": 0, "description": "Wait for the index to reach this offset"},
		"allow_stale": plain("boolean", "Read an index that is not current. Without it the answer is 503, with the code index_not_current"),
	})
	if t.HasPast() {
		properties["as_of"] = named("AsOf")
	}
	return properties
}

func (t table) query() object {
	properties, relations := t.reading(), object{}
	for name, target := range t.targets {
		relations[name] = typeOf(target, "Include")
		properties["include"] = closed(relations)
	}
	t.goNamed(relations)
	return closed(properties)
}

func (t table) grouping() object {
	properties, field, text := t.reading(), typeOf(t.Index, "Field"), object{"type": "string"}
	delete(properties, "fields")
	maps.Copy(properties, object{
		"group_by": arrayOf(field), "sort": with(arrayOf(text), "description", "Names of the group's columns, with - before one for descending"),
		"bucket": with(closed(object{"column": field, "every": text, "timezone": text}), "required", []string{"column", "every"}),
		"values": object{"type": "object", "additionalProperties": text, "description": `Like {"total": "sum(amount)"}`},
	})
	return closed(properties)
}

func (t table) paths() object {
	what := "the " + t.Kind() + " index " + t.Name
	if t.RollupOf != "" {
		what = "the rollup " + t.Name + " of index " + t.RollupOf
	} else if t.View != nil {
		what = "the view " + t.Name
	}
	body := func(suffix string) object {
		return object{"content": object{"application/json": object{"schema": typeOf(t.Index, suffix)}}}
	}
	inURL := []object{{"name": "q", "in": "query", "description": "The request's JSON", "schema": object{"type": "string"}}}
	rows := typeOf(t.Index, "Page")
	return object{
		"/query/" + t.Name: object{
			"post": with(operation("query_"+t.Name, "Query "+what, rows), "requestBody", body("Query")),
			"get":  with(operation("get_"+t.Name, "Query "+what, rows), "parameters", inURL),
		},
		"/query/" + t.Name + "/totals": object{"post": with(operation("total_"+t.Name, "Add up "+what, named("Groups")), "requestBody", body("Grouping"))},
	}
}

// operation leaves the exports out of its content, where they would make every page's type a union with a string.
func operation(id, summary string, page object) object {
	content := object{"application/json": object{"schema": page}}
	return object{"operationId": id, "summary": summary, "responses": object{
		"200":     object{"description": "One page. With Accept: text/csv or application/x-ndjson, every document in that form", "content": content},
		"304":     object{"description": "The page has the ETag that If-None-Match names"},
		"default": object{"$ref": "#/components/responses/Problem"},
	}}
}

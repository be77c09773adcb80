package graphql

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// document is a row as the reader spells it, by column.
type document map[string]json.RawMessage

// operand gives the value of a column as a test takes it.
func (d document) operand(column string) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(d[column]))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // A column that is absent is null.
	return value
}

// read is the only way by which rows reach this package.
func (e *execution) read(ctx context.Context, index string, request query.Request) (*query.Page, []document, error) {
	if e.bytesRead > maxAnswerBytes {
		return nil, nil, tooLarge()
	}
	page, err := e.reader.Read(ctx, e.scope, index, request)
	if err != nil {
		return nil, nil, err
	}
	documents := make([]document, len(page.Documents))
	for i, text := range page.Documents {
		e.bytesRead += len(text)
		if err := json.Unmarshal(text, &documents[i]); err != nil {
			return nil, nil, err
		}
	}
	return page, documents, nil
}

// readUpTo goes on where a page ended early because of its size.
func (e *execution) readUpTo(ctx context.Context, index string, request query.Request, most int) (all []document, err error) {
	for {
		page, documents, err := e.read(ctx, index, request)
		if err != nil {
			return nil, err
		}
		if all = append(all, documents...); page.Next == "" || len(all) >= most {
			return all[:min(len(all), most)], nil
		}
		request.After = page.Next
	}
}

// row is a document, with the answer to each relation that is selected on it.
type row struct {
	document document
	related  map[*selection]relatives
}

func rowsOf(documents []document) []*row {
	rows := make([]*row, len(documents))
	for i, d := range documents {
		rows[i] = &row{document: d, related: map[*selection]relatives{}}
	}
	return rows
}

func (t *table) nodes(rows []*row) []object {
	return objects(rows, func(r **row) object {
		return func(field *selection) any {
			if l, ok := t.Links[field.name]; ok {
				found := (*r).related[field]
				return fixed(map[string]any{"nodes": l.Target.nodes(found.rows), "hasMore": found.more})
			}
			return (*r).document[t.columns[field.name]]
		}
	})
}

// shape reads which rows a field wants of t, in what order, and which of their columns.
func (t *table) shape(field *selection) (request query.Request, err error) {
	if request, err = field.request(); err != nil {
		return request, err
	}
	if field.args["filter"] != nil {
		request.Filter = t.filter(field.args["filter"])
	}
	for _, child := range field.under("nodes") {
		if column, ok := t.columns[child.name]; ok {
			request.Fields = append(request.Fields, column)
		} else if _, ok := t.Links[child.name]; ok {
			request.Fields = append(request.Fields, t.identity()...)
		}
	}
	if request.Fields == nil {
		request.Fields = []string{t.Columns[0].Name} // None would mean all.
	}
	request.Fields = slices.Compact(slices.Sorted(slices.Values(request.Fields)))
	request.Sort, err = t.order(field.args["orderBy"])
	return request, err
}

func (e *execution) page(ctx context.Context, t *table, field *selection) (object, error) {
	request, err := t.shape(field)
	if err != nil {
		return nil, err
	}
	request.After, _ = field.args["after"].(string)
	request.Count = field.selects("totalCount")
	joined, err := t.join(&request, field.under("nodes"))
	if err != nil {
		return nil, err
	}
	page, documents, err := e.read(ctx, t.Name, request)
	if err != nil {
		return nil, err
	}
	rows := rowsOf(documents)
	request.AsOf = page.AsOf
	if err := e.relate(ctx, level{t, rows, field.under("nodes"), joined}, request); err != nil {
		return nil, err
	}
	return pageOf(page, t.nodes(rows)), nil
}

func pageOf(page *query.Page, nodes []object) object {
	info := map[string]any{"hasNextPage": page.Next != ""}
	if page.Next != "" {
		info["endCursor"] = page.Next
	}
	return fixed(map[string]any{
		"nodes": nodes, "pageInfo": fixed(info), "totalCount": page.Count, "offset": page.Offset, "historyFrom": page.HistoryFrom,
		"state": page.State, "time": page.Time, "rejected": page.Rejected, "asOf": page.AsOf,
	})
}

package graphql

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// position is a place in the ledger. As a cursor it means the same in every index.
type position struct{ offset, node int64 }

func (p position) cursor() string { return fmt.Sprintf("%d:%d", p.offset, p.node) }

func (p position) compare(other position) int {
	return cmp.Or(cmp.Compare(p.offset, other.offset), cmp.Compare(p.node, other.node))
}

// positionColumns names the position of a row's last event for "_", and of its create for "_created_".
func positionColumns(prefix string) (offset, node string) {
	if prefix == "_" {
		return "_offset", "_node_id"
	}
	return prefix + "at_offset", prefix + "node_id"
}

func (d document) position(prefix string) (p position) {
	offset, node := positionColumns(prefix)
	p.offset, _ = strconv.ParseInt(string(d[offset]), 10, 64) // Both are integer columns.
	p.node, _ = strconv.ParseInt(string(d[node]), 10, 64)
	return p
}

// stream is some rows of a ledger-wide index, in the order of the events that prefix names.
type stream struct {
	index, prefix string
	fields        []string
	live          bool
	// present is a column that must not be null, or empty.
	present string
}

// scan reads the part of a stream that a field's arguments ask for.
func (e *execution) scan(ctx context.Context, field *selection, s stream) ([]document, error) {
	request, err := field.request()
	if err != nil {
		return nil, err
	}
	offset, node := positionColumns(s.prefix)
	backward, filter := descending(field.args["order"]), narrowing(field)
	if s.present != "" {
		filter = append(filter, query.Test{Field: s.present, Operator: query.Exists, Operand: true})
	}
	if after, ok := field.args["after"].(string); ok {
		beyond, err := past(after, offset, node, backward)
		if err != nil {
			return nil, err
		}
		filter = append(filter, beyond...)
	}
	request.Filter, request.Live = filter, s.live
	request.Sort = []query.Order{{Field: offset, Descending: backward}, {Field: node, Descending: backward}}
	request.Fields = slices.Compact(slices.Sorted(slices.Values(append(s.fields, offset, node))))
	return e.readUpTo(ctx, s.index, request, request.Limit)
}

func past(cursor, offset, node string, backward bool) (query.All, error) {
	var p position
	if _, err := fmt.Sscanf(cursor, "%d:%d", &p.offset, &p.node); err != nil || p.cursor() != cursor {
		return nil, refuse(query.InvalidCursor, "after is not a cursor: send the cursor of the last item, unchanged")
	}
	atOffset, atNode, _ := strings.Cut(cursor, ":")
	from, beyond := query.GreaterOrEqual, query.Greater
	if backward {
		from, beyond = query.LessOrEqual, query.Less
	}
	return query.All{
		query.Test{Field: offset, Operator: from, Operand: atOffset},
		query.Any{query.Test{Field: offset, Operator: beyond, Operand: atOffset}, query.Test{Field: node, Operator: beyond, Operand: atNode}},
	}, nil
}

// events merges creates, exercises and archives. A consuming exercise and its archive share a position, and are one event.
func (e *execution) events(ctx context.Context, field *selection) ([]object, error) {
	merged := map[position]map[string]any{}
	for _, s := range []struct {
		kind string
		stream
	}{
		{"create", stream{index: contractsIndex, prefix: "_created_", present: "_created_at_offset"}},
		{"archive", stream{index: contractsIndex, prefix: "_", present: "_archived_at_offset"}},
		{"exercise", stream{index: exercisesIndex, prefix: "_", fields: []string{"choice", "consuming"}}},
	} {
		s.fields = append(s.fields, "_contract_id", "_template_fqn", s.prefix+"effective_at", s.prefix+"transaction_id")
		documents, err := e.scan(ctx, field, s.stream)
		if err != nil {
			return nil, err
		}
		for _, d := range documents {
			at := d.position(s.prefix)
			if merged[at] == nil {
				merged[at] = eventOf(d, s.kind, s.prefix)
			}
			merged[at]["choiceName"] = d["choice"]
		}
	}
	order := slices.SortedFunc(maps.Keys(merged), position.compare)
	if descending(field.args["order"]) {
		slices.Reverse(order)
	}
	limit, _ := field.size()
	return objects(order[:min(len(order), limit)], func(at *position) object { return fixed(merged[*at]) }), nil
}

func eventOf(d document, kind, prefix string) map[string]any {
	if string(d["consuming"]) == "true" {
		kind = "archive"
	}
	at := d.position(prefix)
	return map[string]any{
		"eventType": kind, "offset": at.offset, "nodeId": at.node, "cursor": at.cursor(),
		"effectiveAt": d[prefix+"effective_at"], "transactionId": d[prefix+"transaction_id"],
		"contractId": d["_contract_id"], "templateId": d["_template_fqn"],
	}
}

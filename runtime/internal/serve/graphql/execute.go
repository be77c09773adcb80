package graphql

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/99designs/gqlgen/graphql/introspection"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// object answers the fields of one value: each with an object, a []object, or a JSON value.
type object func(field *selection) any

func fixed(values map[string]any) object {
	return func(field *selection) any { return values[field.name] }
}

func objects[T any](items []T, wrap func(*T) object) []object {
	wrapped := make([]object, len(items))
	for i := range items {
		wrapped[i] = wrap(&items[i])
	}
	return wrapped
}

// execution is one request being answered. Its root fields run in turn, so that it holds one connection at most.
type execution struct {
	*Service
	schema    *schema
	scope     query.Scope
	bytesRead int
	out       []byte
}

func (e *execution) run(ctx context.Context, roots []*selection) (response Response) {
	e.writeObject(roots, func(root *selection) any {
		var value any
		err := pg.Reread(func() (err error) {
			value, err = e.resolve(ctx, root)
			return err
		})
		if err != nil {
			response.Errors = append(response.Errors, e.present(ctx, err, root))
			return nil
		}
		return value
	})
	if len(e.out) > maxAnswerBytes {
		return Response{Errors: coded(tooLarge())}
	}
	response.Data = e.out
	return response
}

func tooLarge() error {
	return refuse(query.LimitExceeded, "the answer is larger than %d bytes: ask for fewer rows or fields", maxAnswerBytes)
}

func (e *execution) resolve(ctx context.Context, root *selection) (any, error) {
	switch root.name {
	case "__schema":
		return describeSchema(introspection.WrapSchema(e.schema.listed)), nil
	case "__type":
		name, _ := root.args["name"].(string)
		return describeType(introspection.WrapTypeFromDef(e.schema.listed, e.schema.listed.Types[name])), nil
	}
	if t, ok := e.schema.tables[root.name]; ok {
		return e.page(ctx, t, root)
	}
	if t, ok := e.schema.totalled[root.name]; ok {
		return e.totals(ctx, t, root)
	}
	return e.ledgerWide(ctx, root)
}

func (e *execution) writeObject(fields []*selection, answer object) {
	e.out = append(e.out, '{')
	for i, field := range fields {
		if len(e.out) > maxAnswerBytes {
			return
		}
		if i > 0 {
			e.out = append(e.out, ',')
		}
		e.out = append(strconv.AppendQuote(e.out, field.alias), ':')
		if field.name == "__typename" {
			e.write(field, field.parent)
		} else {
			e.write(field, answer(field))
		}
	}
	e.out = append(e.out, '}')
}

func (e *execution) write(field *selection, value any) {
	switch value := value.(type) {
	case object:
		if value == nil {
			e.out = append(e.out, "null"...)
			return
		}
		e.writeObject(field.children, value)
	case []object:
		e.out = append(e.out, '[')
		for i, item := range value {
			if i > 0 {
				e.out = append(e.out, ',')
			}
			e.writeObject(field.children, item)
		}
		e.out = append(e.out, ']')
	case json.RawMessage:
		e.writeScalar(field, value)
	default:
		text, _ := json.Marshal(value) // Strings, booleans and finite numbers always encode.
		e.writeScalar(field, text)
	}
}

// writeScalar quotes a BigInt, which JavaScript would otherwise round.
func (e *execution) writeScalar(field *selection, text []byte) {
	switch {
	case isNull(text):
		e.out = append(e.out, "null"...)
	case field.kind == "BigInt" && text[0] != '"':
		e.out = append(append(append(e.out, '"'), text...), '"')
	default:
		e.out = append(e.out, text...)
	}
}

func isNull(text []byte) bool { return len(text) == 0 || string(text) == "null" }

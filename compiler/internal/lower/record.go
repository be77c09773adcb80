package lower

import (
	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

var fieldForms = map[grammar.FieldKind]form{
	grammar.FieldInteger: formInteger, grammar.FieldBoolean: formBoolean, grammar.FieldTime: formTime,
	grammar.FieldString: formText, grammar.FieldBytes: formText, grammar.FieldRange: formText,
}

// record is the input of a column. It is built as JSON only for an expression that uses it whole.
func (l *lowerer) record() result {
	var pairs []*term
	for _, field := range l.readable {
		pairs = append(pairs, l.constant(sqlgen.String(field.Name)), l.fieldColumn(field.Name))
	}
	return result{value: l.container("record", "jsonb_build_object", pairs), kind: kindRecord, weight: 1}
}

func (l *lowerer) fieldColumn(name string) *term {
	return l.graph.Term(graph.Spec{Name: name, Field: name, Inline: true,
		Build: func([]sqlgen.Expr) sqlgen.Expr { return sqlgen.Name{"r", name} }})
}

// field reads a key of the record.
func (l *lowerer) field(name string) result {
	field, ok := grammar.FindField(l.readable, name)
	if !ok {
		return l.nullLiteral()
	}
	l.fields = append(l.fields, name)
	column := l.fieldColumn(name)
	out := result{value: column, weight: 1, column: column, columnForm: fieldForms[field.Kind]}
	switch {
	case field.Kind == grammar.FieldPartyList:
		out.value, out.column = l.toJSON(column), nil
	case !field.Nullable && out.columnForm != formTime:
		out.form = out.columnForm
		return out
	case out.columnForm != formJSON:
		out.value = l.toJSON(column)
	}
	if out.columnForm.isString() {
		out.kind = kindString
	}
	spec := callSpec(name, "coalesce", []*term{out.value, l.constant(sqlgen.String("null"))})
	spec.Inline = true
	out.value = l.graph.Term(spec)
	return out
}

package typed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/daml"
	"github.com/cindex-project/cindex/grammar"
)

var stringKinds = []daml.Kind{daml.Text, daml.Party, daml.ContractID, daml.Enum, daml.Date, daml.Timestamp, daml.Numeric, daml.Int64}

// accepted lists the kinds whose every value a coercion takes.
var accepted = map[string][]daml.Kind{
	"decimal": {daml.Numeric, daml.Int64}, "int": {daml.Int64}, "time": {daml.Timestamp}, "party": stringKinds, "text": stringKinds,
}

func (c *checker) call(n *grammar.Call, in value) value {
	switch n.Name {
	case "map", "map_values", "sort_by", "unique_by", "min_by", "max_by", "any", "all":
		return c.overItems(n, in)
	case "with_entries":
		c.eval(n.Args[0], c.entries(in))
		return unknown
	}
	var last value
	for _, arg := range n.Args {
		last = c.eval(arg, in)
	}
	switch n.Name {
	case "decimal", "int", "time", "party", "text":
		c.coerce(n, n.Name+"()", last, accepted[n.Name]...)
	case "decimal_or_null", "int_or_null", "time_or_null", "party_or_null", "text_or_null":
		last.optional = nil
		c.coerce(n, n.Name+"()", last, accepted[strings.TrimSuffix(n.Name, "_or_null")]...)
	case "IN":
		for _, choice := range grammar.Operands(n.Args[0], grammar.OpComma) {
			c.compared(in, choice)
		}
	case "ltrimstr", "rtrimstr", "ascii_downcase", "ascii_upcase", "startswith", "endswith", "split", "trim", "test":
		c.coerce(n, n.Name, in, stringKinds...)
	case "empty", "error":
		return value{}
	case "select":
		c.test(last)
		return in
	case "values":
		return in.notNull()
	case "one_of":
		return last.notNull()
	case "limit":
		return last
	case "first", "last", "min", "max":
		if len(n.Args) == 1 {
			return last
		}
		return c.anyItems(in).or(null)
	case "sort", "unique", "reverse":
		return arrayOf(c.anyItems(in))
	case "to_entries":
		return arrayOf(c.entries(in))
	case "type", "length", "has", "not":
		c.test(in)
	}
	return unknown
}

// overItems follows the functions whose argument sees each element.
func (c *checker) overItems(n *grammar.Call, in value) value {
	if len(n.Args) != 1 {
		for _, arg := range n.Args {
			in = c.eval(arg, in)
		}
		return unknown
	}
	items := c.iterate(n, in)
	results := c.eval(n.Args[0], items)
	switch n.Name {
	case "map":
		return arrayOf(results)
	case "sort_by", "unique_by":
		return arrayOf(items)
	case "min_by", "max_by":
		return items.or(null)
	}
	return unknown
}

func (c *checker) anyItems(in value) value {
	return c.each(in, func(s shape) value {
		items, ok := c.items(s)
		return items.or(value{open: !ok})
	})
}

func (c *checker) entries(in value) value {
	return one(shape{members: &map[string]value{"key": unknown, "value": c.anyItems(in)}})
}

// coerce checks what reaches a function that takes only some kinds.
func (c *checker) coerce(at grammar.Node, function string, v value, kinds ...daml.Kind) {
	fits := func(s shape) bool {
		// The texts in a map are untyped data, which may well spell numbers.
		return s.of == nil || slices.Contains(kinds, c.kind(s)) || c.kind(s) == daml.Text && s.field == ""
	}
	if c.caught > 0 {
		v.optional = nil
	}
	if !v.open && len(v.shapes) > 0 && !slices.ContainsFunc(v.shapes, fits) {
		s, report, hint := v.shapes[0], c.refuse, "Use the coercion that fits the type."
		if c.kind(s) == daml.Text || c.kind(s) == daml.Numeric && function == "int()" {
			report, hint = c.warn, "If its values do fit, say so with `| tostring` inside the call."
		}
		report(at, hint, "%s is %s, which does not fit %s", cmp.Or(s.field, "the value"), s.of, function)
		return
	}
	if i := slices.IndexFunc(v.optional, func(field string) bool { return !c.tested[field] }); i >= 0 {
		c.warn(at, "Guard it: if … == null then null else … end.", "%s is optional, and %s fails on null", v.optional[i], function)
	}
}

package openapi

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// kinds has, for each type of column, the stem of the names of its tests, and the schema of a value.
var kinds = map[catalog.Type]struct {
	stem  string
	value object
}{
	catalog.Numeric:   {"Decimal", object{"type": "string", "format": "decimal", "pattern": `^-?[0-9]+(\.[0-9]+)?$`}},
	catalog.Bigint:    {"BigInteger", named("BigInteger")},
	catalog.Integer:   {"Integer", object{"type": "integer", "format": "int32"}},
	catalog.Time:      {"Time", object{"type": "string", "format": "date-time"}},
	catalog.Text:      {"Text", object{"type": "string"}},
	catalog.Boolean:   {"Boolean", object{"type": "boolean"}},
	catalog.TextArray: {"List", arrayOf(object{"type": "string"})},
	catalog.JSON:      {"JSON", object{"description": "Any JSON value. An integer beyond 2^53 - 1 is a string"}},
}

func valueOf(column catalog.Column) object {
	value := kinds[column.Type].value
	if column.Type == catalog.Bigint && strings.HasPrefix(column.Name, "_") {
		value = object{"type": "integer", "format": "int64"} // No offset comes near 2^53.
	}
	return with(value, "nullable", !column.NotNull)
}

// addTests adds two schemas for each type of column: STEMTests is an object of operators, and STEMTest is that or a value to equal.
func addTests(schemas object) {
	for kind, k := range kinds {
		operand, tests := k.value, named(k.stem+"Tests")
		operators := object{"$exists": object{"type": "boolean"}, "$not": tests}
		switch kind {
		case catalog.TextArray:
			operand, operators["$any"] = kinds[catalog.Text].value, named("TextTests")
		case catalog.JSON:
			operators["$any"], operators["$path"] = object{"type": "object", "additionalProperties": true}, kinds[catalog.TextArray].value
			fallthrough
		case catalog.Text:
			operators["$prefix"] = kinds[catalog.Text].value
			fallthrough
		default:
			operators["$gt"], operators["$gte"], operators["$lt"], operators["$lte"] = operand, operand, operand, operand
		}
		operators["$eq"], operators["$ne"], operators["$in"], operators["$nin"] = operand, operand, arrayOf(operand), arrayOf(operand)
		for name, schema := range operators {
			operators[name] = with(schema.(object), "x-go-name", camel(name))
		}
		schemas[k.stem+"Tests"] = closed(operators)
		schemas[k.stem+"Test"] = object{"anyOf": []object{operand, tests}, "x-go-type": k.stem + "Tests"}
	}
}

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

func camel(name string) (joined string) {
	for _, part := range word.FindAllString(name, -1) {
		joined += strings.ToUpper(part[:1]) + part[1:]
	}
	return joined
}

// goNames gives each of some names a Go identifier of its own. Generators drop punctuation, and would take _contract_id for contract_id.
func goNames(names []string) map[string]string {
	given, taken := map[string]string{}, map[string]bool{}
	for _, name := range names {
		stem := camel(name)
		if strings.HasPrefix(name, "_") || strings.HasPrefix(name, "$") {
			stem = "Reserved" + stem
		} else if stem < "A" {
			stem = "Column" + stem
		}
		given[name] = stem
		for n := 2; taken[given[name]]; n++ {
			given[name] = stem + strconv.Itoa(n)
		}
		taken[given[name]] = true
	}
	return given
}

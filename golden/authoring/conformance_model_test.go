package authoring_test

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// The model of `where` below shares no code with the parser or either engine.

type fate string

const (
	kept     fate = "kept"
	dropped  fate = "dropped"
	rejected fate = "rejected"
)

// operand is a path, or when that is nil, a literal.
type operand struct {
	path    []string
	literal any
}

// condition is a comparison (==, !=) of two operands, or and, or or not over parts.
type condition struct {
	op          string
	left, right operand
	parts       []condition
}

func (o operand) String() string {
	if o.path == nil {
		text, _ := json.Marshal(o.literal) // Decoded JSON always marshals.
		return string(text)
	}
	text := "." + o.path[0]
	for _, key := range o.path[1:] {
		if strings.ContainsAny(key, "./-") {
			text += `["` + key + `"]`
		} else {
			text += "." + key
		}
	}
	return text
}

func (c condition) String() string {
	switch c.op {
	case "not":
		return "(" + c.parts[0].String() + " | not)"
	case "and", "or":
		return "(" + c.parts[0].String() + " " + c.op + " " + c.parts[1].String() + ")"
	}
	return c.left.String() + " " + c.op + " " + c.right.String()
}

// fate applies the two stages: the query reads an impossible key as null, and then jq raises on it.
func (c condition) fate(record any) fate {
	switch holds, raises := c.holds(record); {
	case !holds:
		return dropped
	case raises:
		return rejected
	}
	return kept
}

// holds gives the query's answer, and whether jq, going left to right, meets an impossible key.
func (c condition) holds(record any) (holds, raises bool) {
	if c.parts == nil {
		left, leftRaises := c.left.read(record)
		right, rightRaises := c.right.read(record)
		return equal(left, right) == (c.op == "=="), leftRaises || rightRaises
	}
	holds, raises = c.parts[0].holds(record)
	if c.op == "not" {
		return !holds, raises
	}
	if holds == (c.op == "or") {
		return holds, raises
	}
	holds, laterRaises := c.parts[1].holds(record)
	return holds, raises || laterRaises
}

func (o operand) read(value any) (_ any, raises bool) {
	if o.path == nil {
		return o.literal, false
	}
	for _, key := range o.path {
		object, isObject := value.(map[string]any)
		if !isObject {
			return nil, value != nil
		}
		value = object[key]
	}
	return value, false
}

func equal(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case json.Number:
		b, ok := b.(json.Number)
		x, _ := new(big.Rat).SetString(string(a))
		y, _ := new(big.Rat).SetString(string(b))
		return ok && x.Cmp(y) == 0
	}
	return a == b
}

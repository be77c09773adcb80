package grammar

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/diagnostic"
	"github.com/cindex-project/cindex/grammar/internal/value"
)

// Census finds the paths of a filter that no record has. To jq such a path is only null.
type Census struct {
	each    *Program
	paths   []*sought
	records int
}

// sought is a path that starts at the record.
type sought struct {
	Expression
	steps []Step
	// optional is set where the filter provides for its absence.
	optional bool
	// reached is how many steps some record has had. Siblings are the keys of the objects that lacked the next.
	reached  int
	siblings map[string]bool
}

// maxSiblings bounds the keys that are kept of objects that are maps.
const maxSiblings = 200

// Census begins one for a filter whose parameters are bound.
func (f *Filter) Census() *Census {
	c := &Census{}
	if f.Each != nil {
		c.each, _ = CompileProgram(*f.Each) // Without it, no path into an item is judged.
	}
	for _, e := range f.expressions() {
		c.seek(e, e.Tree, nil, false)
	}
	return c
}

// mappers evaluate their last argument on each member of their input, or for `any` and `all` on what a first argument gives.
var mappers = []string{"map", "map_values", "sort_by", "min_by", "max_by", "unique_by", "any", "all"}

// reshapers evaluate their argument on values that are no part of the record.
var reshapers = []string{"with_entries", "paths"}

// seek gathers the paths below a node whose input is the part of the record that some steps lead to.
func (c *Census) seek(e Expression, node Node, input []Step, optional bool) {
	children := Children(node)
	switch node := node.(type) {
	case *Path:
		if steps, known := leadsTo(node, input); known {
			c.add(e, steps, optional)
		}
	case *Binary:
		if node.Op == OpPipe {
			if steps, known := leadsTo(node.Left, input); known {
				c.seek(e, node.Right, steps, optional)
			}
			children = children[:1]
		}
		if other, ok := node.Right.(*Literal); ok && other.Kind == LiteralNull {
			optional = true
		}
		if node.Op == OpAlternative {
			c.seek(e, node.Left, input, true)
			children = children[1:]
		}
	case *If:
		// A branch may be for records that this ledger lacks.
		c.seek(e, node.Condition, input, optional)
		children, optional = children[1:], true
	case *Try:
		children, optional = children[:1], true
	case *Call:
		optional = optional || node.Name == "one_of"
		if slices.Contains(reshapers, node.Name) {
			return
		}
		if last := len(children) - 1; last >= 0 && slices.Contains(mappers, node.Name) {
			members, known := append(slices.Clip(input), Step{Kind: StepIterate}), true
			if last > 0 {
				members, known = leadsTo(children[0], input)
			}
			if known {
				c.seek(e, children[last], members, optional)
			}
			children = children[:last]
		}
	}
	for _, child := range children {
		c.seek(e, child, input, optional)
	}
}

// leadsTo returns the steps to the part of the record that a node gives, if it gives one unchanged.
func leadsTo(node Node, input []Step) (steps []Step, known bool) {
	switch node := node.(type) {
	case *Identity:
		return input, true
	case *Path:
		steps, known = leadsTo(node.Subject, input)
		return slices.Concat(steps, node.Steps), known
	case *Call:
		return input, node.Name == "select"
	case *Binary:
		if steps, known = leadsTo(node.Left, input); known && node.Op == OpPipe {
			return leadsTo(node.Right, steps)
		}
	}
	return nil, false
}

func (c *Census) add(e Expression, steps []Step, optional bool) {
	// A field is the compiler's to check.
	if field, ok := keyOf(steps[0]); !ok || len(steps) < 2 || !slices.ContainsFunc(e.Readable(), func(f Field) bool { return f.Name == field }) {
		return
	}
	last := 0
	for i, step := range steps {
		if _, isKey := keyOf(step); isKey {
			last = i
		}
		optional = optional || step.Optional
	}
	c.paths = append(c.paths, &sought{Expression: e, steps: steps[:last+1], optional: optional, reached: 1})
}

func keyOf(step Step) (string, bool) {
	key, ok := step.Index.(*Literal)
	if !ok || key.Kind != LiteralString {
		return "", false
	}
	return key.Value, true
}

// Complete reports whether every path has been seen.
func (c *Census) Complete() bool {
	return !slices.ContainsFunc(c.paths, func(p *sought) bool { return p.reached < len(p.steps) })
}

// Count looks at one record's JSON.
func (c *Census) Count(data []byte) {
	var record map[string]any
	if decodeJSON(data, &record) != nil {
		return
	}
	c.records++
	for _, item := range append(c.items(data), nil) {
		record[ItemField] = item
		for _, p := range c.paths {
			p.follow(record, 0)
		}
	}
}

func decodeJSON(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// items gives none if `each` fails.
func (c *Census) items(data []byte) (items []any) {
	record, err := DecodeRecord(data)
	if c.each == nil || err != nil {
		return nil
	}
	values, _ := c.each.compiled.Items(record.value)
	var budget value.Budget
	_ = budget.Run(func() error {
		text, err := budget.Encode(budget.Array(values))
		return cmp.Or(err, decodeJSON(text, &items))
	})
	return items
}

// follow takes a step that is no constant key to lead to every member.
func (p *sought) follow(at any, taken int) {
	if taken > p.reached {
		p.reached, p.siblings = taken, nil
	}
	if taken == len(p.steps) {
		return
	}
	key, isKey := keyOf(p.steps[taken])
	object, isObject := at.(map[string]any)
	list, isList := at.([]any)
	switch member, has := object[key]; {
	case isKey && has:
		p.follow(member, taken+1)
	case isKey && isObject && taken == p.reached:
		p.note(object)
	case isList && p.steps[taken].Kind == StepSlice:
		p.follow(list, taken+1)
	case !isKey:
		for _, member := range slices.AppendSeq(slices.Clip(list), maps.Values(object)) {
			p.follow(member, taken+1)
		}
	}
}

func (p *sought) note(object map[string]any) {
	if p.siblings == nil {
		p.siblings = map[string]bool{}
	}
	for key := range object {
		if len(p.siblings) < maxSiblings {
			p.siblings[key] = true
		}
	}
}

// spell gives the first steps of the path, and then a key.
func (p *sought) spell(steps int, key string) string {
	last := Step{Kind: StepIndex, Index: &Literal{Kind: LiteralString, Value: key}}
	return Canonical(&Path{Subject: &Identity{}, Steps: append(slices.Clone(p.steps[:steps]), last)})
}

// Warnings names each path that ends at an object which never had its next key. One that only ever met null says nothing.
func (c *Census) Warnings() (warnings Diagnostics) {
	said := map[string]bool{}
	for _, p := range c.paths {
		if len(p.siblings) == 0 {
			continue
		}
		key, _ := keyOf(p.steps[p.reached])
		keys, path := slices.Sorted(maps.Keys(p.siblings)), p.spell(p.reached, key)
		nearest, isNear := diagnostic.Nearest(key, keys)
		if said[path] || p.optional && !isNear {
			continue
		}
		hint := "The keys there are: " + strings.Join(keys[:min(len(keys), 20)], ", ") + "."
		if said[path] = true; isNear {
			hint = "Did you mean `" + p.spell(p.reached, nearest) + "`?"
		}
		warnings = append(warnings, p.ErrorAt(p.steps[p.reached], "no record has `%s`, of the %d that were looked at", path, c.records).Suggest(hint).AsWarning())
	}
	return warnings
}

package graphql

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// selection is a field to answer, with fragments merged and variables filled in.
type selection struct {
	alias, name string
	// parent and kind name the type that has the field, and the field's own.
	parent, kind string
	// args holds JSON values, with numbers as json.Number.
	args     map[string]any
	children []*selection
}

type planner struct {
	operation *graphql.OperationContext
	digits    map[*ast.Value]string
	// values counts what the arguments hold, a variable once for each use.
	values int
}

// maxValues keeps a large variable that is used many times from multiplying the work.
const maxValues = 100_000

// plan returns the root fields of a request, or why it is refused.
func plan(types *ast.Schema, request Request) ([]*selection, gqlerror.List) {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: request.Query}, maxTokens)
	if err != nil {
		return nil, coded(cmp.Or(tooLargeToParse(request.Query), err))
	}
	checked := checkSize(document)
	if checked.err != nil {
		return nil, coded(checked.err)
	}
	if list := validator.ValidateWithRules(types, document, nil); len(list) > 0 {
		return nil, coded(list[:min(len(list), maxErrors)].Unwrap()...)
	}
	p := &planner{operation: &graphql.OperationContext{Doc: document}, digits: checked.digits}
	roots, err := p.roots(types, request)
	if err != nil {
		return nil, coded(err)
	}
	return roots, nil
}

func coded(failures ...error) (list gqlerror.List) {
	for _, err := range failures {
		shown, code := gqlerror.WrapIfUnwrapped(err), invalidQuery
		if refusal, ok := errors.AsType[*query.Refusal](err); ok {
			code = refusal.Reason
		}
		shown.Message, shown.Extensions = fmt.Sprintf("%.500s", shown.Message), map[string]any{"code": code}
		list = append(list, shown)
	}
	return list
}

func (p *planner) roots(types *ast.Schema, request Request) ([]*selection, error) {
	operation := p.operation.Doc.Operations.ForName(request.OperationName)
	if operation == nil {
		return nil, refuse(invalidQuery, "operationName must name one operation of the query")
	}
	if err := p.bind(types, operation, request.Variables); err != nil {
		return nil, err
	}
	parent := "Query"
	if operation.Operation == ast.Subscription {
		parent = "Subscription"
	}
	roots, err := p.selections(operation.SelectionSet, parent)
	if err == nil && parent == "Subscription" && (len(roots) != 1 || strings.HasPrefix(roots[0].name, "__")) {
		err = refuse(invalidQuery, "a subscription selects exactly one field of Subscription")
	}
	if err == nil && cost(roots, 1, true) > maxCost {
		err = refuse(query.LimitExceeded, "the query costs more than %d: lower first or limit, or select fewer fields", maxCost)
	}
	return roots, err
}

// bind checks the variables, and reads their defaults itself, since the validator would round them.
func (p *planner) bind(types *ast.Schema, operation *ast.OperationDefinition, given map[string]any) (err error) {
	if err := p.check(given, 0); err != nil {
		return err
	}
	if p.operation.Variables, err = validator.VariableValues(types, operation, given); err != nil {
		return err
	}
	for _, variable := range operation.VariableDefinitions {
		if _, ok := given[variable.Variable]; !ok && variable.DefaultValue != nil {
			p.operation.Variables[variable.Variable], _ = p.literal(variable.DefaultValue)
		}
	}
	return nil
}

func (p *planner) selections(set ast.SelectionSet, parent string) ([]*selection, error) {
	fields, err := p.collect(set)
	if err != nil {
		return nil, err
	}
	var planned []*selection
	for _, field := range fields {
		s := &selection{alias: field.Alias, name: field.Name, parent: parent, kind: field.Definition.Type.Name()}
		if s.args, err = p.arguments(field.Field); err != nil {
			return nil, err
		}
		if s.children, err = p.selections(field.Selections, s.kind); err != nil {
			return nil, err
		}
		planned = append(planned, s)
	}
	return planned, nil
}

// collect recovers because gqlgen panics on a null condition, which a variable with a default can be.
func (p *planner) collect(set ast.SelectionSet) (fields []graphql.CollectedField, err error) {
	defer func() {
		if recover() != nil {
			err = refuse(invalidQuery, "the if of @skip and @include must be true or false")
		}
	}()
	if len(set) == 0 {
		return nil, nil
	}
	return graphql.CollectFields(p.operation, set, nil), nil
}

func (p *planner) arguments(field *ast.Field) (map[string]any, error) {
	args := map[string]any{}
	for _, definition := range field.Definition.Arguments {
		value, given := any(nil), false
		if argument := field.Arguments.ForName(definition.Name); argument != nil {
			value, given = p.literal(argument.Value)
		}
		if !given && definition.DefaultValue != nil {
			value, _ = p.literal(definition.DefaultValue)
		}
		if value == nil && definition.Type.NonNull {
			return nil, refuse(invalidQuery, "%s of %s cannot be null", definition.Name, field.Name)
		}
		if _, isText := value.(string); value != nil && !isText && definition.Type.NamedType == "String" {
			return nil, refuse(invalidQuery, "%s of %s must be a string", definition.Name, field.Name)
		}
		if definition.Name == "first" || definition.Name == "limit" {
			if size, _ := strconv.Atoi(fmt.Sprint(value)); size < 1 || size > query.MaxLimit {
				return nil, refuse(query.LimitExceeded, "%s of %s must be from 1 to %d", definition.Name, field.Name, query.MaxLimit)
			}
		}
		args[definition.Name] = value
	}
	return args, p.check(args, 0)
}

// literal returns a value as JSON would give it, or false for a variable that was left out.
func (p *planner) literal(value *ast.Value) (any, bool) {
	switch value.Kind {
	case ast.Variable:
		given, ok := p.operation.Variables[value.Raw]
		if whole, isInt := given.(int64); isInt {
			given = json.Number(strconv.FormatInt(whole, 10))
		}
		return given, ok
	case ast.IntValue, ast.FloatValue:
		return json.Number(cmp.Or(p.digits[value], value.Raw)), true
	case ast.BooleanValue:
		return value.Raw == "true", true
	case ast.NullValue:
		return nil, true
	case ast.ListValue:
		items := make([]any, len(value.Children))
		for i, child := range value.Children {
			items[i], _ = p.literal(child.Value)
		}
		return items, true
	case ast.ObjectValue:
		members := map[string]any{}
		for _, child := range value.Children {
			if member, ok := p.literal(child.Value); ok {
				members[child.Name] = member
			}
		}
		return members, true
	}
	return value.Raw, true
}

// check refuses a value that is too large, or that PostgreSQL cannot hold.
func (p *planner) check(value any, depth int) error {
	if depth > maxNesting {
		return tooNested()
	}
	if p.values++; p.values > maxValues {
		return refuse(query.LimitExceeded, "the variables and arguments hold more than %d values", maxValues)
	}
	parts, _ := value.([]any)
	switch value := value.(type) {
	case string:
		if strings.ContainsRune(value, 0) {
			return refuse(query.InvalidOperand, "a string holds a NUL character, which no row can")
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key, value[key])
		}
	}
	for _, part := range parts {
		if err := p.check(part, depth+1); err != nil {
			return err
		}
	}
	return nil
}

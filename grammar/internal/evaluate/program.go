// Package evaluate runs expressions on gojq so that they give what jaq gives.
// gojq provides streams, backtracking and `try`. Every operation on a value is
// a Go function over package value, which meters it.
package evaluate

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/itchyny/gojq"

	"github.com/cindex-project/cindex/grammar/internal/syntax"
	"github.com/cindex-project/cindex/grammar/internal/value"
)

//go:embed prelude.jq
var prelude string

var (
	errNoValue    = errors.New("the expression gave no value")
	errManyValues = errors.New("the expression gave more than one value")
)

// Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	query   *gojq.Query
	natives map[string]native
	// gojq hands a Go function no state of the run, so each concurrent run
	// takes a machine whose functions are bound to a budget of its own.
	idle sync.Pool
}

// Compile lowers a tree that package meaning has made.
func Compile(tree syntax.Node) (*Program, error) {
	l := lowering{natives: maps.Clone(natives)}
	query, err := gojq.Parse(prelude + l.term(tree))
	if err != nil {
		return nil, fmt.Errorf("lower the expression to gojq: %w", err)
	}
	query.FuncDefs = reachable(query)
	program := &Program{query: query, natives: l.natives}
	first, err := program.machine()
	if err != nil {
		return nil, err
	}
	program.idle.Put(first)
	return program, nil
}

// reachable returns the definitions that the query may call. Each of the others
// would cost an instruction on every record.
func reachable(query *gojq.Query) []*gojq.FuncDef {
	callers := query.Term.String()
	var kept []*gojq.FuncDef
	for _, definition := range slices.Backward(query.FuncDefs) {
		if strings.Contains(callers, definition.Name) {
			kept = append(kept, definition)
			callers += definition.Body.String()
		}
	}
	slices.Reverse(kept)
	return kept
}

// Evaluate returns the one value of the expression as compact JSON, or an error
// whose text is why the record fails.
func (p *Program) Evaluate(input value.Value) ([]byte, error) {
	return evaluate(p, input, (*budget).Encode)
}

// Items returns the elements of the one value of an expression that gives an array.
func (p *Program) Items(input value.Value) ([]value.Value, error) {
	return evaluate(p, input, func(b *budget, list value.Value) ([]value.Value, error) {
		_, err := b.Encode(list)
		return list.(*value.Array).Items, err
	})
}

func evaluate[T any](p *Program, input value.Value, finish func(*budget, value.Value) (T, error)) (result T, err error) {
	m, err := p.machine()
	if err != nil {
		return result, err
	}
	defer p.idle.Put(m)
	err = m.budget.Run(func() error {
		output, err := m.run(input)
		if err == nil {
			result, err = finish(&m.budget, output)
		}
		return err
	})
	return result, err
}

// machine is compiled code and the budget that it spends. It is also the context
// of a run: gojq calls Done before each instruction, which is how they are counted.
type machine struct {
	context.Context
	budget value.Budget
	code   *gojq.Code
}

// Done spends a step. The run ends by the budget's own means, never by the channel.
func (m *machine) Done() <-chan struct{} {
	m.budget.Spend(1)
	return nil
}

func (p *Program) machine() (m *machine, err error) {
	if idle, ok := p.idle.Get().(*machine); ok {
		return idle, nil
	}
	m = &machine{Context: context.Background()}
	options := make([]gojq.CompilerOption, 0, len(p.natives))
	for name, function := range p.natives {
		options = append(options, m.bind(prefix+name, function))
	}
	if m.code, err = gojq.Compile(p.query, options...); err != nil {
		return nil, fmt.Errorf("compile the expression for gojq: %w", err)
	}
	return m, nil
}

func (m *machine) bind(name string, function native) gojq.CompilerOption {
	if function.stream != nil {
		return gojq.WithIterFunction(name, function.arity, function.arity, func(input any, args []any) gojq.Iter {
			return function.stream(&m.budget, input, args)
		})
	}
	return gojq.WithFunction(name, function.arity, function.arity, func(input any, args []any) any {
		result, err := function.single(&m.budget, input, args)
		if err != nil {
			return err
		}
		return result
	})
}

func (m *machine) run(input value.Value) (value.Value, error) {
	outputs := m.code.RunWithContext(m, input)
	first, ok := outputs.Next()
	if !ok {
		return nil, errNoValue
	}
	if err, failed := first.(error); failed {
		return nil, m.explain(err)
	}
	second, ok := outputs.Next()
	if err, failed := second.(error); failed {
		return nil, m.explain(err)
	}
	if ok {
		return nil, errManyValues
	}
	return first, nil
}

// explain words an uncaught error. U+0000 is spelt out so that PostgreSQL can store it.
func (m *machine) explain(err error) error {
	if raised, ok := errors.AsType[*value.Raised](err); ok {
		return errors.New(strings.ReplaceAll(m.budget.ToString(raised.Payload), "\x00", `\u0000`))
	}
	return err
}

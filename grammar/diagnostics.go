package grammar

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/diagnostic"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
	"github.com/cindex-project/cindex/grammar/internal/tomlmap"
)

type (
	// Diagnostic is one problem at one place. Its String method prints it with
	// a caret. Suggest and AsWarning return changed copies.
	Diagnostic = diagnostic.Diagnostic
	// Diagnostics is the error that this package returns for invalid filters
	// and expressions. Its Err method gives nil when it holds only warnings.
	Diagnostics = diagnostic.List
	// Severity says whether a diagnostic stops a filter from loading.
	Severity = diagnostic.Severity
)

// The severities.
const (
	SeverityError   = diagnostic.Error
	SeverityWarning = diagnostic.Warning
)

// DidYouMean returns the sentence that suggests the candidate nearest to word,
// or "" if none is near.
func DidYouMean(word string, candidates []string) string {
	return diagnostic.DidYouMean(word, candidates, "")
}

// ErrorAt returns an error that points at a node or a step of the expression,
// in the file that it came from.
func (e Expression) ErrorAt(node Node, format string, args ...any) Diagnostic {
	message, index := fmt.Sprintf(format, args...), int(node.Position())
	switch {
	case e.file == nil:
		return diagnostic.At(diagnostic.New("expression", message, ""), e.Text, index)
	case e.offset == absent:
		return e.file.errorAt(absent, message)
	}
	return e.file.errorAt(tomlmap.Inside(e.file.text, e.offset, index), message)
}

// ErrorAtKey returns an error that points at a top-level key, or at the file as
// a whole if it lacks the key.
func (f *Filter) ErrorAtKey(key, format string, args ...any) Diagnostic {
	return f.document().errorAt(f.document().place(key).Key, fmt.Sprintf(format, args...))
}

// ErrorAtColumn returns an error that points at the name of a column.
func (f *Filter) ErrorAtColumn(name, format string, args ...any) Diagnostic {
	return f.document().errorAt(f.document().place("select", name).Key, fmt.Sprintf(format, args...))
}

// ErrorAtPath returns an error that points at a nested key, such as
// rollups.balances.group_by, or at the nearest key above it that the file has.
func (f *Filter) ErrorAtPath(path []string, format string, args ...any) Diagnostic {
	return f.document().errorAt(f.document().nearest(path).Key, fmt.Sprintf(format, args...))
}

// document stands in an empty file for a filter that was built in code.
func (f *Filter) document() *document {
	if f.file == nil {
		return &document{path: f.Path}
	}
	return f.file
}

func (e Expression) diagnose(problem syntax.Problem) Diagnostic {
	return e.ErrorAt(problem, "%s", problem.Message).Suggest(problem.Suggestion)
}

// ChooseFrom returns the hint for a word that is none of choices: the nearest one, or else all of them.
func ChooseFrom(word string, choices []string) string { return chooseFrom(word, choices) }

// ErrorAtFailure points at the expression of a [Failure]'s column, which is empty for `where`. If the cause names a coercion that is called once, it points at that.
func (f *Filter) ErrorAtFailure(column, cause, format string, args ...any) Diagnostic {
	e := f.Where
	if i := slices.IndexFunc(f.Columns, func(c Column) bool { return c.Name == column }); i >= 0 {
		e = f.Columns[i].Expression
	} else if column == ItemColumn {
		e = *f.Each
	}
	var calls []*Call
	Walk(e.Tree, func(node Node) bool {
		if call, ok := node.(*Call); ok && len(call.Args) == 1 && strings.HasSuffix(cause, " "+strings.TrimSuffix(call.Name, "_or_null")) {
			calls = append(calls, call)
		}
		return true
	})
	if len(calls) != 1 {
		return e.ErrorAt(e.Tree, format, args...)
	}
	return e.ErrorAt(calls[0], format, args...).Suggest("That is the value of `" + Canonical(calls[0].Args[0]) + "`.")
}

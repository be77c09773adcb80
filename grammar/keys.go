package grammar

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/check"
	"github.com/cindex-project/cindex/grammar/internal/meaning"

	"github.com/cindex-project/cindex/grammar/internal/diagnostic"
	"github.com/cindex-project/cindex/grammar/internal/schema"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// key is a top-level key of a filter file.
type key struct {
	name     string
	required bool
	// since is the first version that has it.
	since   int
	example string
	// read stores the value, and reports false if it has the wrong TOML type.
	read func(*reader, any) bool
}

// keys are read in this order, because expressions are checked against the source.
var keys = []key{
	{"version", true, 1, "version = 1", typed((*reader).version)},
	{"name", true, 1, `name = "holdings"`, typed((*reader).name)},
	{"renamed_from", false, 1, `renamed_from = "coins"`, typed((*reader).renamedFrom)},
	{"source", true, 1, `source = "lifecycle"`, typed((*reader).source)},
	{"each", false, 2, `each = '.argument.legs[]'`, typed((*reader).each)},
	{"where", false, 1, `where = '.template_fqn == "package:Module:Entity"'`, typed((*reader).where)},
	{"select", true, 1, "[select]", typed((*reader).columns)},
	{"on_error", false, 1, `on_error = "halt"`, typed((*reader).onError)},
	{"start_offset", false, 1, "start_offset = 1000", typed((*reader).startOffset)},
	{"from", false, 2, `from = "pqs"`, typed((*reader).from)},
	{"indexes", false, 2, "", nested("indexes", readIndexes)},
	{"retention", false, 2, "", nested("retention", readRetention)},
	{"rollups", false, 2, "", nested("rollups", readRollups)},
	{"relations", false, 2, "", nested("relations", readRelations)},
	{"readers", false, 2, `readers = "witnesses"`, typed((*reader).readers)},
	{"allow", false, 2, "", nested("allow", readAllow)},
}

// exampleFor keeps a number that was only put in quotes or given a fraction.
func (k key) exampleFor(value any) string {
	_, shown, _ := strings.Cut(k.example, " = ")
	if given := fmt.Sprint(value); wholeNumber.MatchString(shown) && wholeNumber.MatchString(given) {
		return k.name + " = " + given
	}
	return k.example
}

var wholeNumber = regexp.MustCompile(`^(0|[1-9][0-9]{0,17})$`)

func typed[T any](read func(*reader, T)) func(*reader, any) bool {
	return func(r *reader, value any) bool {
		converted, ok := value.(T)
		if ok {
			read(r, converted)
		}
		return ok
	}
}

// maxDiagnostics is where the report on one file ends.
const maxDiagnostics = 1000

// reader fills a filter from a decoded file and gathers what is wrong with it.
type reader struct {
	filter *Filter
	file   *document
	found  Diagnostics
}

// readFilter returns as much of the filter as is valid.
func readFilter(path string, data []byte) (*Filter, Diagnostics) {
	file, values, found := decodeDocument(path, data)
	always := Expression{Text: "true", Tree: &Literal{Kind: LiteralTrue, Value: "true"}, file: file, offset: absent, context: meaning.Context{Role: meaning.Where}}
	r := reader{filter: &Filter{Path: path, Where: always, OnError: OnErrorHalt, From: FromPQS, file: file}, file: file}
	if len(found) > 0 {
		return r.filter, found
	}
	known := keys
	if _, named := values["source"]; values["source"] == string(SourceSQL) || !named && values["sql"] != nil {
		known, r.filter.View = viewKeys, &View{}
	}
	for _, key := range known {
		if _, present := values[key.name]; present && r.filter.Version == 1 && key.since > 1 {
			r.report(file.place(key.name).Key, fmt.Sprintf("the key `%s` is not in version 1", key.name), version2Advice)
		} else {
			r.key(key, values)
		}
	}
	r.unknownKeys(known, values)
	if r.filter.View != nil {
		r.checkKind(values)
	} else {
		r.parameters()
		r.warn()
	}
	slices.SortStableFunc(r.found, func(a, b Diagnostic) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	r.filter.Warnings = r.found
	return r.filter, r.found
}

// warn runs last, so that warnings never crowd out an error.
func (r *reader) warn() {
	for _, e := range r.filter.expressions() {
		if e.Tree != nil && !r.full() {
			r.problems(e, append(check.UnknownFields(e.record(), e.Tree, func(string) bool { return true }), e.meaning().Warnings...), SeverityWarning)
		}
	}
}

func (r *reader) full() bool { return len(r.found) >= maxDiagnostics }

func (r *reader) report(offset int, message, suggestion string) {
	if !r.full() {
		r.found = append(r.found, r.file.errorAt(offset, message).Suggest(suggestion))
	}
}

func (r *reader) badValue(key, message, suggestion string) {
	r.report(r.file.place(key).Value, message, suggestion)
}

func (r *reader) key(key key, values map[string]any) {
	value, present := values[key.name]
	table := "select"
	if r.filter.View != nil {
		table = "columns"
	}
	switch misplaced := r.file.place(table, key.name).Key; {
	case present && !key.read(r, value):
		r.badValue(key.name, fmt.Sprintf("`%s` has the wrong type", key.name), "Write it like this: "+key.exampleFor(value))
	case present || !key.required:
	case misplaced != absent:
		r.report(misplaced, fmt.Sprintf("the key `%s` is missing: this line is a column", key.name), "Move it above ["+table+"].")
	default:
		r.report(0, fmt.Sprintf("the key `%s` is missing", key.name), "Add a line such as: "+key.example)
	}
}

func (r *reader) unknownKeys(known []key, values map[string]any) {
	var names []string
	for _, key := range known {
		names = append(names, key.name)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) && !r.full() {
			r.report(r.file.place(name).Key, fmt.Sprintf("unknown key `%s`", name), chooseFrom(name, names))
		}
	}
}

// chooseFrom advises on a word that is none of the choices.
func chooseFrom[T ~string](word string, choices []T) string {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return diagnostic.DidYouMean(word, names, "Use one of: "+strings.Join(names, ", ")+".")
}

func (r *reader) version(version int64) {
	if version < 1 || version > latestVersion {
		r.badValue("version", fmt.Sprintf("version %d is not supported", version), "Write version = 1 or version = 2.")
	}
	r.filter.Version = int(version)
}

var namePattern = regexp.MustCompile(`^[a-z][a-z0-9_]{0,62}$`)

// IsName reports whether a filter could have a name.
func IsName(name string) bool { return namePattern.MatchString(name) }

func (r *reader) name(name string) {
	if r.isName(name, r.file.place("name").Value) {
		r.filter.Name = name
	}
}

func (r *reader) renamedFrom(name string) {
	switch {
	case !r.isName(name, r.file.place("renamed_from").Value):
	case name == r.filter.Name:
		r.badValue("renamed_from", "`renamed_from` is the filter's own name", "Give the name that it had before, or remove the line.")
	default:
		r.filter.RenamedFrom = name
	}
}

func (r *reader) isName(name string, at int) bool {
	valid := namePattern.MatchString(name)
	if !valid {
		r.report(at, fmt.Sprintf("%q is not a valid name", name),
			"Start with a lower-case letter, go on with lower-case letters, digits and `_`, and use at most 63 bytes.")
	}
	return valid
}

func (r *reader) source(name string) {
	r.filter.Source = choice(r, "source", name, schema.Sources())
	if r.filter.Version == 1 && schema.Version(r.filter.Source) > 1 {
		r.badValue("source", fmt.Sprintf("the source %q is not in version 1", name), version2Advice)
	}
}

func (r *reader) onError(name string) {
	r.filter.OnError = choice(r, "on_error", name, []OnError{OnErrorHalt, OnErrorSkip})
}

// choice returns word if it is one of the choices, and "" after reporting it if not.
func choice[T ~string](r *reader, key, word string, choices []T) T {
	if !slices.Contains(choices, T(word)) {
		r.badValue(key, fmt.Sprintf("unknown %s %q", key, word), chooseFrom(word, choices))
		return ""
	}
	return T(word)
}

func (r *reader) startOffset(offset int64) {
	if offset < 0 {
		r.badValue("start_offset", "`start_offset` cannot be negative", "Leave it out to start at the oldest offset.")
	}
	if r.filter.Source == SourceActive {
		r.badValue("start_offset", "an `active` index cannot have a `start_offset`", "Leave it out: the index holds every live contract, however old.")
	}
	r.filter.StartOffset = &offset
}

func (r *reader) where(text string) {
	r.filter.Where = r.expression(meaning.Where, text, "where")
}

// expression parses the string at path. Its Tree is nil if it is invalid.
func (r *reader) expression(role meaning.Role, text string, path ...string) Expression {
	expression := r.filter.newExpression(role, text)
	expression.offset = r.file.place(path...).Value
	problems := expression.check()
	if len(problems) == 0 {
		return expression
	}
	later := (&Filter{Source: r.filter.Source, Version: latestVersion}).newExpression(role, text)
	if role == meaning.Where && r.filter.Version == 1 && len(later.check()) == 0 {
		for i, problem := range problems {
			problems[i].Suggestion = strings.TrimSpace(strings.TrimSuffix(problem.Suggestion, version2Advice) + " " + version2Advice)
		}
	}
	expression.Tree = nil
	r.problems(expression, problems, SeverityError)
	return expression
}

func (r *reader) problems(expression Expression, problems []syntax.Problem, severity Severity) {
	for _, problem := range problems {
		if r.full() {
			return
		}
		found := expression.diagnose(problem)
		found.Severity = severity
		r.found = append(r.found, found)
	}
}

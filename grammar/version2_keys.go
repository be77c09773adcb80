package grammar

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/check"
	"github.com/cindex-project/cindex/grammar/internal/meaning"
)

// Limits on the keys of version 2.
const (
	// maxIndexes is the number of entries in `indexes`.
	maxIndexes = 32
	// maxKeyColumns is the number of columns in a declared index, a group_by or a relation's `on`.
	maxKeyColumns = 16
	// maxRollups is the number of rollups of one filter.
	maxRollups = 32
	// maxRollupValues is the number of values of one rollup.
	maxRollupValues = 64
	// maxRelations is the number of relations of one filter.
	maxRelations = 32
)

const (
	latestVersion  = 2
	version2Advice = check.Version2Advice
)

func (r *reader) from(name string) {
	r.filter.From = choice(r, "from", name, []string{FromPQS, FromScan})
	if r.filter.From == FromScan && r.filter.Source == SourceTransactions {
		r.badValue("from", "the Scan store keeps only some transactions", "Leave `from` out to read PQS.")
	}
}

func (r *reader) each(text string) { r.filter.setEach(r.expression(meaning.Each, text, "each")) }

func (r *reader) readers(name string) {
	r.filter.Witnesses = choice(r, "readers", name, []string{"stakeholders", "witnesses"}) == "witnesses"
	if source := r.filter.Source; source != SourceCreates && source != "" {
		r.badValue("readers", fmt.Sprintf("`readers` is only for the source \"creates\", not %q", source), "PQS says who witnessed a create, and not who saw the contract end.")
	}
}

// What a filter can allow.
const (
	AllowFullScan       = "full_scan"
	AllowSeveralRecords = "several_records"
)

func readAllow(e entry) {
	for _, name := range e.columnList(`allow = ["full_scan"]`) {
		e.filter.Allow = append(e.filter.Allow, choice(e.reader, "allow", name, []string{AllowFullScan, AllowSeveralRecords}))
	}
}

func readIndexes(e entry) {
	const example = `indexes = [["owner", "amount"]]`
	list, _ := as[[]any](e, example)
	if len(list) == 0 || !e.holds(len(list), maxIndexes, example) {
		return
	}
	for _, item := range list {
		columns := entry{e.reader, e.path, item}.columnList(example)
		if columns != nil && slices.ContainsFunc(e.filter.Indexes, func(other []string) bool { return slices.Equal(other, columns) }) {
			e.refuse(fmt.Sprintf("lists %q twice", columns), "Remove one.")
		}
		e.filter.Indexes = append(e.filter.Indexes, columns)
	}
}

func readRetention(e entry) {
	const example = `retention = { max_age = "90d" }`
	if !e.isTable(example, "max_age", "max_offsets") {
		return
	}
	switch age, offsets := e.child("max_age"), e.child("max_offsets"); {
	case (age.value == nil) == (offsets.value == nil):
		e.refuse("takes exactly one of max_age and max_offsets", "Write it like this: "+example)
	case age.value != nil:
		e.filter.Retention.MaxAge = age.duration("s, m, h, d and w", example)
	default:
		count, ok := as[int64](offsets, "retention = { max_offsets = 1000000 }")
		if ok && count < 1 {
			offsets.refuse("must be at least 1", "Leave `retention` out to keep every row.")
		}
		e.filter.Retention.MaxOffsets = count
	}
}

func readRollups(e entry) {
	const example = "[rollups.balances]"
	if e.isEmpty() {
		return
	}
	for _, table := range e.members(maxRollups, example) {
		if table.isTable(example, "group_by", "bucket", "values", "visible_to") {
			e.filter.Rollups = append(e.filter.Rollups, readRollup(table))
		}
	}
}

func readRollup(e entry) Rollup {
	rollup := Rollup{Name: e.ownName()}
	if groups := e.child("group_by"); groups.value != nil && !groups.isEmpty() {
		rollup.GroupBy = groups.columnList(`group_by = ["owner"]`)
	}
	if bucket := e.child("bucket"); bucket.value != nil && bucket.isTable(bucketExample, "column", "every", "timezone") {
		rollup.Bucket = readBucket(bucket)
	}
	for _, value := range e.child("values").members(maxRollupValues, valuesExample) {
		rollup.Values = append(rollup.Values, readRollupValue(value))
	}
	if readers := e.child("visible_to"); readers.value != nil {
		rollup.VisibleTo = readers.text(`visible_to = "owner"`)
	}
	return rollup
}

const valuesExample = `values = { total = "sum(amount)", holdings = "count()" }`

var (
	aggregatePattern = regexp.MustCompile(`(?s)^\s*(\w+)\s*\((.*)\)\s*$`)
	aggregates       = []string{"count", "sum", "avg", "min", "max", "first", "last"}
)

// ParseValue splits a text such as sum(amount). The function is empty if the text has another form.
func ParseValue(name, text string) RollupValue {
	value := RollupValue{Name: name}
	if parts := aggregatePattern.FindStringSubmatch(text); parts != nil {
		value.Function, value.Column = parts[1], strings.TrimSpace(parts[2])
	}
	return value
}

func readRollupValue(e entry) RollupValue {
	e.columnName(e.key(), e.file.nearest(e.path).Key)
	text, ok := as[string](e, valuesExample)
	value := ParseValue(e.key(), text)
	switch {
	case !ok:
	case value.Function == "":
		e.refuse("is not a function of a column", "Write it like this: "+valuesExample)
	case !slices.Contains(aggregates, value.Function):
		e.refuse(fmt.Sprintf("has the unknown function `%s`", value.Function), chooseFrom(value.Function, aggregates))
	case value.Function != "count" && value.Column == "":
		e.refuse("names no column", fmt.Sprintf("Write it like this: %s(amount)", value.Function))
	}
	return value
}

func readRelations(e entry) {
	const example, onExample = "[relations.transfers]", `on = { owner = "sender" }`
	if e.isEmpty() {
		return
	}
	for _, table := range e.members(maxRelations, example) {
		if !table.isTable(example, "to", "on") {
			continue
		}
		to := table.child("to")
		target, ok := as[string](to, `to = "transfers"`)
		if ok {
			e.isName(target, e.file.nearest(to.path).Value)
		}
		relation := Relation{Name: table.ownName(), To: target}
		for _, pair := range table.child("on").members(maxKeyColumns, onExample) {
			relation.On = append(relation.On, RelationKey{Column: pair.key(), Target: pair.text(onExample)})
		}
		e.filter.Relations = append(e.filter.Relations, relation)
	}
}

package grammar

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// entry is a value of the file, at any depth.
type entry struct {
	*reader
	path []string
	// value is nil when the file lacks the key.
	value any
}

// nested adapts the reader of a key that reports its own wrong types.
func nested(name string, read func(entry)) func(*reader, any) bool {
	return func(r *reader, value any) bool {
		read(entry{r, []string{name}, value})
		return true
	}
}

func (e entry) key() string { return e.path[len(e.path)-1] }

func (e entry) child(key string) entry {
	table, _ := e.value.(map[string]any)
	return entry{e.reader, append(slices.Clip(e.path), key), table[key]}
}

// refuse reports what is wrong with the value, as the end of a sentence about its key.
func (e entry) refuse(problem, suggestion string) {
	e.report(e.file.nearest(e.path).Value, fmt.Sprintf("`%s` %s", strings.Join(e.path, "."), problem), suggestion)
}

// as gives the value if it is a T, and reports it if not.
func as[T any](e entry, example string) (T, bool) {
	value, ok := e.value.(T)
	switch {
	case e.value == nil:
		e.refuse("is missing", "Add it, like this: "+example)
	case !ok:
		e.refuse("has the wrong type", "Write it like this: "+example)
	}
	return value, ok
}

// members gives the entries of a table in the order of the file.
func (e entry) members(most int, example string) []entry {
	table, ok := as[map[string]any](e, example)
	if !ok || !e.holds(len(table), most, example) {
		return nil
	}
	var members []entry
	for _, key := range slices.Sorted(maps.Keys(table)) {
		members = append(members, e.child(key))
	}
	slices.SortStableFunc(members, func(a, b entry) int { return e.file.place(a.path...).Key - e.file.place(b.path...).Key })
	return members
}

// holds reports whether a table or list has from one to most items.
func (e entry) holds(count, most int, example string) bool {
	switch {
	case count == 0:
		e.refuse("is empty", "Write it like this: "+example)
	case count > most:
		e.refuse(fmt.Sprintf("has %d entries, and the limit is %d", count, most), "Remove some.")
	}
	return 0 < count && count <= most
}

// isTable reports whether the value is a table, and refuses its keys that are not known.
func (e entry) isTable(example string, known ...string) bool {
	table, ok := as[map[string]any](e, example)
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if path := e.child(key).path; !slices.Contains(known, key) && !e.full() {
			e.report(e.file.nearest(path).Key, fmt.Sprintf("unknown key `%s`", strings.Join(path, ".")), chooseFrom(key, known))
		}
	}
	return ok
}

// isEmpty reports whether the value is a table or a list with nothing in it.
func (e entry) isEmpty() bool {
	table, isTable := e.value.(map[string]any)
	list, isList := e.value.([]any)
	return (isTable || isList) && len(table)+len(list) == 0
}

// text gives a string that is not blank.
func (e entry) text(example string) string {
	text, ok := as[string](e, example)
	if ok && strings.TrimSpace(text) == "" {
		e.refuse("is blank", "Write it like this: "+example)
	}
	return text
}

// columnList gives a list of distinct names.
func (e entry) columnList(example string) []string {
	list, ok := as[[]any](e, example)
	if !ok || !e.holds(len(list), maxKeyColumns, example) {
		return nil
	}
	var names []string
	for _, item := range list {
		name := entry{e.reader, e.path, item}.text(example)
		if name != "" && slices.Contains(names, name) {
			e.refuse(fmt.Sprintf("names the column %q twice", name), "Remove one.")
		}
		names = append(names, name)
	}
	return names
}

// ownName gives the entry's key, which must be spelt like the name of an index.
func (e entry) ownName() string {
	e.isName(e.key(), e.file.nearest(e.path).Key)
	return e.key()
}

const day = 24 * time.Hour

var (
	durationPattern = regexp.MustCompile(`^([0-9]+)([smhdw])$`)
	units           = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day}
)

func (e entry) duration(unitNames, example string) time.Duration {
	text, ok := as[string](e, example)
	length, wrong := parseDuration(e.key(), text, unitNames, example)
	if ok && wrong != nil {
		e.refuse(wrong.what, wrong.hint)
	}
	return length
}

func parseDuration(key, text, unitNames, example string) (time.Duration, *flaw) {
	parts := durationPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, &flaw{key, "is not a length of time", "Write a whole number and one of " + unitNames + ", like this: " + example}
	}
	count, err := strconv.ParseInt(parts[1], 10, 64)
	if unit := units[parts[2]]; err == nil && count > 0 && count <= math.MaxInt64/int64(unit) {
		return time.Duration(count) * unit, nil
	}
	return 0, &flaw{key, "is out of range", "Give at least a second and at most 292 years."}
}

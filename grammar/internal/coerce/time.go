package coerce

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cindex-project/cindex/grammar/internal/value"
)

// The forms that jiff's Timestamp parses. The date, the clock and the offset
// each have their separators or lack them, whatever the others do.
const (
	fraction   = `(?:[.,][0-9]{1,9})?`
	afterHour  = `(?::[0-5][0-9](?::(?:[0-5][0-9]|60)` + fraction + `)?|[0-5][0-9](?:(?:[0-5][0-9]|60)` + fraction + `)?)?`
	offsetHour = `[+-](?:[01][0-9]|2[0-5])`
	offset     = offsetHour + `(?::[0-5][0-9](?::[0-5][0-9]` + fraction + `)?|[0-5][0-9](?:[0-5][0-9]` + fraction + `)?)?`
	// Zones and other annotations are ignored, whatever they say.
	annotations = `(?:\[[^\[\]]+\])*`
)

var timePattern = regexp.MustCompile(`^([0-9]{4}|[+-][0-9]{6})(-[0-9]{2}-[0-9]{2}|[0-9]{4})` +
	`[Tt ]((?:[01][0-9]|2[0-3])` + afterHour + `)([Zz]|` + offset + `)` + annotations + `$`)

var (
	earliest = time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
	// Version 1 stops where jiff does, a day short of Daml's latest time.
	jiffEnd = time.Date(9999, time.December, 30, 22, 0, 1, 0, time.UTC)
	damlEnd = time.Date(10000, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// Time gives a date, a time and an offset as UTC with six fraction digits.
func Time(v value.Value) (value.Value, bool) { return timeBefore(damlEnd, v) }

// EarlyTime is Time as version 1 has it.
func EarlyTime(v value.Value) (value.Value, bool) { return timeBefore(jiffEnd, v) }

func timeBefore(tooLate time.Time, v value.Value) (value.Value, bool) {
	text, _ := v.(string)
	parts := timePattern.FindStringSubmatch(text)
	if parts == nil {
		return nil, false
	}
	midnight, ok := date(parts[1], strings.ReplaceAll(parts[2], "-", ""))
	instant := midnight.Add(clock(parts[3]) - utcOffset(parts[4]))
	if !ok || instant.Before(earliest) || !instant.Before(tooLate) {
		return nil, false
	}
	return instant.Format("2006-01-02T15:04:05.000000Z"), true
}

func date(yearText, monthAndDay string) (time.Time, bool) {
	year, month, day := number(yearText), time.Month(number(monthAndDay[:2])), number(monthAndDay[2:])
	midnight := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	return midnight, midnight.Month() == month && midnight.Day() == day && yearText != "-000000"
}

// clock reads hours, then optional minutes, seconds and fraction. A leap second
// counts as second 59.
func clock(text string) time.Duration {
	whole, nanoseconds, _ := strings.Cut(strings.ReplaceAll(text, ",", "."), ".")
	whole = strings.ReplaceAll(whole, ":", "") + "0000"
	seconds := number(whole[:2])*3600 + number(whole[2:4])*60 + min(number(whole[4:6]), 59)
	return time.Duration(seconds)*time.Second + time.Duration(number((nanoseconds + "000000000")[:9]))
}

func utcOffset(text string) time.Duration {
	switch text[0] {
	case '+':
		return clock(text[1:]).Truncate(time.Second)
	case '-':
		return -clock(text[1:]).Truncate(time.Second)
	}
	return 0
}

// number reads digits that the pattern has already matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

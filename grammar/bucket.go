package grammar

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"time"
	_ "time/tzdata" // A filter must load alike on every machine.
)

// Bucket groups a time column into spans. Exactly one of Every, Days and Months is set.
type Bucket struct {
	Column string
	// Every is a length of time, counted from the Unix epoch.
	Every time.Duration
	// Days and Months are those of the calendar in TimeZone. They count from
	// 1 January 1970, or from the Monday after if the days were given as Weeks.
	Days, Months int
	Weeks        bool
	TimeZone     string
}

const (
	bucketExample = `bucket = { column = "at", every = "1h" }`
	zoneExample   = `bucket = { column = "at", every = "1d", timezone = "Europe/Zurich" }`
	// maxCalendarCount keeps a bucket well inside the range of a time.
	maxCalendarCount = 1000
)

var (
	calendarPattern = regexp.MustCompile(`^([0-9]+)(d|w|mo|q|y)$`)
	calendarUnits   = map[string]Bucket{"d": {Days: 1}, "w": {Days: 7, Weeks: true}, "mo": {Months: 1}, "q": {Months: 3}, "y": {Months: 12}}
	// zonePattern leaves out names such as CET, which PostgreSQL takes for a fixed offset.
	zonePattern = regexp.MustCompile(`^(UTC|[A-Z][A-Za-z]+(/[A-Z][A-Za-z0-9_+-]*)+)$`)
)

// A flaw is what is wrong with one key of a table.
type flaw struct{ key, what, hint string }

func (f *flaw) Error() string { return fmt.Sprintf("`%s` %s. %s", f.key, f.what, f.hint) }

// ParseBucket reads the keys of a bucket. An empty zone is none.
func ParseBucket(column, every, zone string) (Bucket, error) {
	bucket, wrong := parseBucket(column, every, zone)
	if wrong != nil {
		return bucket, wrong
	}
	return bucket, nil
}

func parseBucket(column, every, zone string) (Bucket, *flaw) {
	parts := calendarPattern.FindStringSubmatch(every)
	if parts == nil && zone != "" {
		return Bucket{}, &flaw{"every", "is not a span of the calendar, as a time zone needs", "Write a whole number and one of d, w, mo, q and y, like this: " + zoneExample}
	}
	if parts == nil || zone == "" && calendarUnits[parts[2]].Months == 0 {
		length, wrong := parseDuration("every", every, "s, m, h, d, w, mo, q and y", bucketExample)
		return Bucket{Column: column, Every: length}, wrong
	}
	count, err := strconv.Atoi(parts[1])
	if err != nil || count < 1 || count > maxCalendarCount {
		return Bucket{}, &flaw{"every", "is out of range", fmt.Sprintf("Give a number from 1 to %d.", maxCalendarCount)}
	}
	zone = cmp.Or(zone, "UTC")
	if _, err := time.LoadLocation(zone); err != nil || !zonePattern.MatchString(zone) {
		return Bucket{}, &flaw{"timezone", fmt.Sprintf("names the unknown time zone %.100q", zone), "Write UTC, or an area and a place from the IANA database, such as Europe/Zurich."}
	}
	unit := calendarUnits[parts[2]]
	return Bucket{Column: column, Days: count * unit.Days, Months: count * unit.Months, Weeks: unit.Weeks, TimeZone: zone}, nil
}

func readBucket(e entry) *Bucket {
	column, zone := e.child("column").text(bucketExample), ""
	every, isText := as[string](e.child("every"), bucketExample)
	if given := e.child("timezone"); given.value != nil {
		zone = given.text(zoneExample)
	}
	bucket, wrong := parseBucket(column, every, zone)
	if wrong != nil && isText {
		e.child(wrong.key).refuse(wrong.what, wrong.hint)
	}
	return &bucket
}

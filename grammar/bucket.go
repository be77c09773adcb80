package grammar

import (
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

func readBucket(e entry) *Bucket {
	column, every, zone := e.child("column").text(bucketExample), e.child("every"), e.child("timezone")
	text, _ := every.value.(string)
	parts := calendarPattern.FindStringSubmatch(text)
	if parts == nil || zone.value == nil && calendarUnits[parts[2]].Months == 0 {
		if zone.value != nil {
			every.refuse("is not a span of the calendar, as a time zone needs", "Write a whole number and one of d, w, mo, q and y, like this: "+zoneExample)
			return nil
		}
		return &Bucket{Column: column, Every: every.duration("s, m, h, d, w, mo, q and y", bucketExample)}
	}
	count, err := strconv.Atoi(parts[1])
	if err != nil || count < 1 || count > maxCalendarCount {
		every.refuse("is out of range", fmt.Sprintf("Give a number from 1 to %d.", maxCalendarCount))
	}
	unit := calendarUnits[parts[2]]
	return &Bucket{Column: column, Days: count * unit.Days, Months: count * unit.Months, Weeks: unit.Weeks, TimeZone: readZone(zone)}
}

func readZone(e entry) string {
	if e.value == nil {
		return "UTC"
	}
	name, ok := as[string](e, zoneExample)
	if _, err := time.LoadLocation(name); ok && (err != nil || !zonePattern.MatchString(name)) {
		e.refuse(fmt.Sprintf("names the unknown time zone %q", name), "Write UTC, or an area and a place from the IANA database, such as Europe/Zurich.")
	}
	return name
}

package verify

import (
	"encoding/json"
	"time"
)

// bucket returns the start of the period that holds a time.
func (r *rollup) bucket(value json.RawMessage) json.RawMessage {
	at, err := instant(value)
	if err != nil {
		return value
	}
	b := r.Bucket
	if b.Seconds > 0 {
		return encode(time.Unix(floorTo(at.Unix(), b.Seconds), 0).UTC())
	}
	const day = 24 * 60 * 60
	year, month, date := at.In(r.zone).Date()
	if b.Months > 0 {
		first := floorTo(int64(year-1970)*12+int64(month-1), int64(b.Months))
		return r.dayStart(time.Date(1970, time.Month(first+1), 1, 0, 0, 0, 0, time.UTC))
	}
	var origin int64
	if b.Weeks {
		origin = 4 * day
	}
	return r.dayStart(time.Unix(origin+floorTo(time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix()-origin, int64(b.Days)*day), 0))
}

func floorTo(n, step int64) int64 { return n - (n%step+step)%step }

// dayStart returns the first instant at which the zone's clocks have come to a midnight, which is given as if it were UTC's.
func (r *rollup) dayStart(midnight time.Time) json.RawMessage {
	for at := midnight.Add(-24 * time.Hour).In(r.zone); ; {
		_, offset := at.Zone()
		_, end := at.ZoneBounds()
		if start := midnight.Add(-time.Duration(offset) * time.Second); start.Before(at) {
			return encode(at.UTC().Format(time.RFC3339))
		} else if end.IsZero() || !end.After(at) || start.Before(end) {
			return encode(start.UTC().Format(time.RFC3339))
		}
		at = end
	}
}

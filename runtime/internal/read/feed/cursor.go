package feed

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

const maxCursorBytes = 60 << 10

// Cursor is a place in the feed, with a position for each index. The zero value is the
// beginning of what is held. A Cursor never changes, so it can be copied and shared.
type Cursor struct{ state cursorState }

type cursorState struct {
	Places map[string]place `json:"p,omitempty"`
	// An index with no place starts after the event ID, else after the offset Floor, else at the beginning.
	ID    string `json:"i,omitempty"`
	Floor *int64 `json:"f,omitempty"`
	// Audiences has each long one once. In a cursor's text, a place gives its number here.
	Audiences []audience `json:"a,omitempty"`
}

// place is how far one track has been read.
type place struct {
	query.Position
	// First is the first offset that the reader asked for.
	First int64 `json:"b,omitempty"`
	// Resets, Corrected and Started are the numbers of the last rewind, correction and server start that it has dealt with.
	Resets    int   `json:"r,omitempty"`
	Corrected int64 `json:"k,omitempty"`
	Started   int   `json:"t,omitempty"`
	// Removed is how far retention had gone when the reader began: it asked for nothing that went before.
	Removed int64 `json:"x,omitempty"`
	// Sole is how far a log was compacted when a reader with a filter began it.
	Sole int64 `json:"z,omitempty"`
	// Reach is what it has been given of the events up to Position.
	Reach reach `json:"h,omitzero"`
	Sweep sweep `json:"w,omitzero"`
}

// endOf is the position after every event at an offset.
func endOf(offset int64) query.Position {
	return query.Position{Offset: offset, Node: math.MaxInt32, Stage: rewoundStage}
}

func compare(a, b query.Position) int {
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Node, b.Node), cmp.Compare(a.Stage, b.Stage), strings.Compare(a.Contract, b.Contract), cmp.Compare(a.Ordinal, b.Ordinal))
}

func earlier(a, b query.Position) query.Position {
	return slices.MinFunc([]query.Position{a, b}, compare)
}

// rewound is the place once its reader has been told of every rewind of a track, of which point is the lowest.
func (p place) rewound(h *head, point int64) place {
	p.Position, p.First, p.Resets, p.Removed = earlier(p.Position, endOf(point)), min(p.First, point+1), h.resets(), min(p.Removed, h.Removed)
	if p.Sweep.running() {
		p.Sweep.At = earlier(p.Sweep.At, p.Position)
	}
	return p
}

// ParseCursor reads what String wrote, or an event's id. The empty text is the beginning.
func ParseCursor(text string) (Cursor, error) {
	if _, isID := parseID(text); isID || text == "" {
		return Cursor{cursorState{ID: text}}, nil
	}
	var c Cursor
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || json.Unmarshal(data, &c.state) != nil || !c.state.valid() {
		return Cursor{}, invalidCursor(text)
	}
	c.state.Places, c.state.Audiences = c.state.respelt(func(a audience) audience {
		if n, err := strconv.Atoi(string(a)); err == nil && n >= 0 && n < len(c.state.Audiences) {
			return c.state.Audiences[n]
		}
		return a
	}), nil
	return c, nil
}

func invalidCursor(text string) error {
	return refuse(query.InvalidCursor, "%.100q is neither a cursor of the feed nor an event's id: pass one on unchanged", text)
}

func (s cursorState) valid() bool {
	for _, p := range s.Places {
		if !storable(p.Contract) || !storable(p.Sweep.At.Contract) || min(p.Resets, p.Started, p.Sweep.Number, int(p.Stage), int(p.Ordinal), int(p.Sweep.At.Ordinal)) < 0 ||
			max(p.Resets, p.Started, int(p.Stage)) > math.MaxInt32 || p.First < 0 {
			return false
		}
	}
	_, isID := parseID(s.ID)
	return isID || s.ID == ""
}

// respelt returns the places with each audience passed through a function, in a fixed order.
func (s cursorState) respelt(spell func(audience) audience) map[string]place {
	places := make(map[string]place, len(s.Places))
	for _, key := range slices.Sorted(maps.Keys(s.Places)) {
		p := s.Places[key]
		p.Reach.Parties, p.Sweep.To.Parties, p.Sweep.Dropped = spell(p.Reach.Parties), spell(p.Sweep.To.Parties), spell(p.Sweep.Dropped)
		p.Sweep.Hidden = spell(p.Sweep.Hidden)
		places[key] = p
	}
	return places
}

// String is safe in a URL, a header and a line of server-sent events. It is never empty.
func (c Cursor) String() string {
	var listed []audience
	c.state.Places = c.state.respelt(func(a audience) audience {
		if a == "" || a == everybody {
			return a
		}
		if !slices.Contains(listed, a) {
			listed = append(listed, a)
		}
		return audience(strconv.Itoa(slices.Index(listed, a)))
	})
	c.state.Audiences = listed
	data, _ := json.Marshal(c.state) // Strings and integers always encode.
	return base64.RawURLEncoding.EncodeToString(data)
}

// Progress is how far a cursor has come in one feed.
type Progress struct {
	// Through is the last offset of which it has passed every event, or -1, and Corrected the number of the last correction.
	Through, Corrected int64
}

// Progress returns that for each feed of a subscription, by name. It is what Hold takes once those events are all delivered.
func (c Cursor) Progress(subscription string) map[string]Progress {
	all := map[string]Progress{}
	for key, p := range c.state.Places {
		if feed, ok := strings.CutPrefix(key, trackKey(subscription, "")); ok {
			if p.Sweep.running() {
				p.Position = p.Sweep.At
			}
			if p.Position != endOf(p.Offset) {
				p.Offset--
			}
			all[feed] = Progress{p.Offset, p.Corrected}
		}
	}
	return all
}

func trackKey(subscription, feed string) string { return subscription + "/" + feed }

func (c Cursor) with(key string, p place) Cursor {
	places := make(map[string]place, len(c.state.Places)+1)
	maps.Copy(places, c.state.Places)
	places[key] = p
	c.state.Places = places
	return c
}

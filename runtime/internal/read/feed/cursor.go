package feed

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"math"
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
}

// place is how far one track has been read.
type place struct {
	query.Position
	// Resets counts the resets that the reader has been told of.
	Resets int `json:"r,omitempty"`
	// Removed is how far retention had gone when the reader began: it asked for nothing that went before.
	Removed int64 `json:"x,omitempty"`
}

// endOf is the position after every event at an offset.
func endOf(offset int64) query.Position {
	return query.Position{Offset: offset, Node: math.MaxInt32, Stage: rewoundStage}
}

func compare(a, b query.Position) int {
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Node, b.Node), cmp.Compare(a.Stage, b.Stage), strings.Compare(a.Contract, b.Contract))
}

// ParseCursor reads what String wrote, or an event's id. The empty text is the beginning.
func ParseCursor(text string) (Cursor, error) {
	if _, isID := parseID(text); isID || text == "" {
		return Cursor{cursorState{ID: text}}, nil
	}
	var c Cursor
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(text) > maxCursorBytes || json.Unmarshal(data, &c.state) != nil || !c.state.valid() {
		return Cursor{}, refuse(query.InvalidCursor, "%.100q is neither a cursor of the feed nor an event's id: pass one on unchanged", text)
	}
	return c, nil
}

func (s cursorState) valid() bool {
	for _, p := range s.Places {
		if !storable(p.Contract) || p.Resets < 0 {
			return false
		}
	}
	_, isID := parseID(s.ID)
	return isID || s.ID == ""
}

// String is safe in a URL, a header and a line of server-sent events. It is never empty.
func (c Cursor) String() string {
	data, _ := json.Marshal(c.state) // Strings and integers always encode.
	return base64.RawURLEncoding.EncodeToString(data)
}

// Through returns the last offset of which the cursor has passed every event of a
// subscription's index, or -1. It is what Hold takes once those are all delivered.
func (c Cursor) Through(subscription, index string) int64 {
	p, known := c.state.Places[trackKey(subscription, index)]
	switch {
	case !known:
		return -1
	case p.Position == endOf(p.Offset):
		return p.Offset
	}
	return p.Offset - 1
}

func trackKey(subscription, index string) string { return subscription + "/" + index }

func (c Cursor) with(key string, p place) Cursor {
	places := make(map[string]place, len(c.state.Places)+1)
	maps.Copy(places, c.state.Places)
	places[key] = p
	c.state.Places = places
	return c
}

// placeOf returns where a track goes on.
func (c Cursor) placeOf(l *track) place {
	if p, known := c.state.Places[l.key()]; known {
		return p
	}
	if id, isID := parseID(c.state.ID); isID {
		return id.placeIn(l.head)
	}
	if c.state.Floor != nil {
		return place{Position: endOf(*c.state.Floor), Resets: l.resets(), Removed: l.Removed}
	}
	return place{Position: endOf(-1), Resets: l.resets(), Removed: l.Removed}
}

// placeIn takes an id as a position. Events of one node and stage are ordered by index, then by contract.
func (i identity) placeIn(h *head) place {
	p := place{Position: i.Position, Resets: h.resets()}
	if h.epoch(i.Offset) > i.epoch {
		p.Resets = i.epoch
	}
	if i.Stage != rewoundStage && h.Name != i.index {
		if p.Contract = ""; h.Name < i.index {
			p.Stage++
		}
	}
	return p
}

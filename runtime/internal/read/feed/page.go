package feed

// Page is a run of events from one snapshot.
type Page struct {
	Events []Event
	// Next is after the events, and after all that the selection or the scope left out.
	Next Cursor
	// More is set when reading on from Next may give events at once. The page itself may have none.
	More bool

	start Cursor
	steps []step
}

// step is where an event leaves its track.
type step struct {
	key   string
	place place
}

// item is an event with its step.
type item struct {
	event Event
	key   string
	place place
}

func (r *reading) page(items []item, next map[string]place, more bool) Page {
	page := Page{
		Events: make([]Event, len(items)), steps: make([]step, len(items)), More: more,
		start: Cursor{cursorState{Places: r.starts, Floor: r.floor}}, Next: Cursor{cursorState{Places: next, Floor: r.floor}},
	}
	for i, one := range items {
		page.Events[i], page.steps[i] = one.event, step{one.key, one.place}
	}
	return page
}

// Cursors returns, for each event, the cursor that goes on right after it.
func (p Page) Cursors() []Cursor {
	cursors, at := make([]Cursor, len(p.steps)), p.start
	for i, s := range p.steps {
		at = at.with(s.key, s.place)
		cursors[i] = at
	}
	return cursors
}

// JSON returns the page as the HTTP API sends it: "cursor" is Next, and so is "next" unless the page is the last.
func (p Page) JSON() []byte {
	out := []byte(`{"events":[`)
	for i, event := range p.Events {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, event.JSON()...)
	}
	cursor, next := `"`+p.Next.String()+`"`, "null"
	if p.More {
		next = cursor
	}
	return append(out, `],"next":`+next+`,"cursor":`+cursor+"}\n"...)
}

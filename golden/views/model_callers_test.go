package views_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// A caller reads by SQL and over HTTP, and mirrors each stored view and the rollup from its events.
type caller struct {
	sql     *harness.Session
	http    *harness.Server
	mirrors map[string]*mirror
}

func (h *history) admitCallers() {
	h.callers = map[string]*caller{"": {sql: h.p.Strict(), http: h.p.Serve()}}
	h.callers[""].sql.Exec("SET search_path = cindex")
	server := h.p.ServeAuth()
	for _, party := range parties {
		h.callers[party] = &caller{sql: h.p.PartyRole(false, party), http: server.As(party)}
	}
	for _, c := range h.callers {
		c.mirrors = map[string]*mirror{"volumes": newMirror()}
		for _, s := range subjects {
			if !s.computed {
				c.mirrors[s.name] = newMirror()
			}
		}
	}
}

// served is all that a caller has been given: its rows, and the id of each event.
func (c *caller) served() string {
	var text strings.Builder
	for _, s := range subjects {
		fmt.Fprintln(&text, s.name, documents(c.http, s.name))
	}
	for _, name := range slices.Sorted(maps.Keys(c.mirrors)) {
		fmt.Fprintln(&text, name, slices.Sorted(maps.Keys(c.mirrors[name].seen)))
	}
	return text.String()
}

// expected runs the plain query. A view with visible_to is made of what each party gets from the rows that it may read.
func (h *history) expected(s subject, party string) (rows []string, err error) {
	switch {
	case s.viewer != "" && party == "":
		for _, each := range parties {
			own, err := h.expected(s, each)
			if rows = append(rows, own...); err != nil {
				return nil, err
			}
		}
		return rows, nil
	case s.viewer != "":
		return h.callers[party].sql.TryRows(fmt.Sprintf("SELECT * FROM (%s) AS plain WHERE %s = '%s'", s.plain, s.viewer, party))
	case s.computed || party == "":
		return h.callers[party].sql.TryRows(s.plain)
	}
	return nil, nil
}

var inAnyOrder = []cmp.Option{cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)}

// checkWhatIsServed holds between any two steps: a view equals its plain query, or is not served.
func (h *history) checkWhatIsServed() {
	party := pick(h, append(parties, ""))
	for _, s := range subjects {
		if got, err := h.callers[party].sql.TryRows("TABLE " + s.name); err != nil {
			mentions(h.t, err, "is not current")
		} else if want, err := h.expected(s, party); err != nil {
			mentions(h.t, err, "is not current") // The plain query can read an index that the view does not.
		} else if diff := cmp.Diff(want, got, inAnyOrder...); diff != "" {
			h.t.Errorf("%s, for %q (-plain +served):\n%s", s.name, party, diff)
		}
	}
}

func (h *history) checkSettled() {
	for party, c := range h.callers {
		for _, s := range subjects {
			want, err := h.expected(s, party)
			must(h.t, err)
			if diff := cmp.Diff(want, c.sql.Rows("TABLE "+s.name), inAnyOrder...); diff != "" {
				h.t.Fatalf("%s, for %q in SQL (-plain +served):\n%s", s.name, party, diff)
			}
			if diff := cmp.Diff(want, rowsOf(documents(c.http, s.name)), inAnyOrder...); diff != "" {
				h.t.Fatalf("%s, for %q over HTTP (-plain +served):\n%s", s.name, party, diff)
			}
		}
		for name, m := range c.mirrors {
			m.follow(h.t, c.http, "index="+name)
			if diff := cmp.Diff(documents(c.http, name), m.documents(), inAnyOrder...); diff != "" {
				h.t.Fatalf("%s, for %q (-table +events):\n%s", name, party, diff)
			}
		}
	}
}

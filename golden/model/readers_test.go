package model_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// A shelf has one receiver's books of each index, by the first word of its name, which a rename keeps.
type shelf map[string]*harness.Books

func (s shelf) of(h *history, index string) *harness.Books {
	key, _, _ := strings.Cut(index, "__")
	if s[key] == nil {
		s[key] = harness.NewBooks(h.t)
	}
	return s[key]
}

// readers are a client that keeps a cursor, and a webhook's receiver. Both have one subscription.
type readers struct {
	// rand is their own, so that a seed gives the same ledger whatever they do.
	rand         *rand.Rand
	subscription runtime.Subscription

	cursor string
	read   shelf

	receiver *harness.Receiver
	server   *harness.Server
	// entered counts the receiver's requests that are in posted.
	entered int
	posted  shelf
}

func (h *history) subscribe(indexes ...string) {
	h.readers = &readers{rand: rand.New(rand.NewPCG(uint64(h.number), 1)), subscription: runtime.Subscription{Indexes: indexes, Start: "beginning"}}
	h.p.WriteFile("secret", harness.WebhookSecret)
	h.startOver()
}

// startOver has both drop what they hold, and begin under a new name.
func (h *history) startOver() {
	r := h.readers
	h.stopServer()
	r.receiver = harness.NewReceiver(h.t, func(harness.Posted, http.Header) int { return http.StatusOK })
	r.subscription.Name += "s"
	r.subscription.Webhook = &runtime.Webhook{URL: r.receiver.URL, Secret: runtime.Secret{File: h.p.Dir + "/secret"}}
	r.cursor, r.read, r.entered, r.posted = "", shelf{}, 0, shelf{}
}

func (h *history) startServer() {
	if r := h.readers; r.server == nil {
		h.note("a server starts")
		r.server = h.p.ServeWith(runtime.ServeOptions{Subscriptions: []runtime.Subscription{r.subscription}, WebhookAllow: []string{"127.0.0.1"}})
	}
}

func (h *history) stopServer() {
	if r := h.readers; r.server != nil {
		h.note("the server stops")
		r.server.Stop()
		r.server = nil
	}
}

// stirReaders lets the client read a page or two, and a server come or go.
func (h *history) stirReaders() {
	switch r := h.readers; r.rand.IntN(8) {
	case 0, 1:
		h.must(h.readPages(1+r.rand.IntN(2), 1+r.rand.IntN(8)))
	case 2:
		h.startServer()
	case 3, 4, 5:
		h.stopServer()
	}
}

func (h *history) readPages(pages, size int) error {
	r := h.readers
	events, err := h.p.Database().Feed(h.t.Context(), []runtime.Subscription{r.subscription}, "")
	if err != nil {
		return err
	}
	selection := runtime.EventSelection{Subscriptions: []string{r.subscription.Name}}
	for more := true; more && pages > 0; pages-- {
		cursor, err := events.Locate(h.t.Context(), selection, r.cursor)
		h.must(err)
		page, err := events.Read(h.t.Context(), runtime.Everything(), selection, cursor, size)
		if err != nil {
			return err
		}
		r.cursor, more = page.Next.String(), page.More
		// A stream can be cut after any event.
		if n := len(page.Events); n > 1 && pages == 1 {
			page.Events, r.cursor = page.Events[:n-1], page.Cursors()[n-2].String()
		}
		for _, event := range page.Events {
			h.note("    read %s %s", event.ID, event.Reason)
			r.read.of(h, event.Index).Apply(harness.ParseEntry(h.t, event.JSON()))
		}
	}
	return nil
}

// A view is what the readers' checks need to know of an index.
type view struct {
	name, source string
	// expired is the offset up to which retention may have removed final rows. Readers keep those.
	expired int64
}

// checkClient reads to the end, and compares the client's books with the tables.
func (h *history) checkClient(views []view) {
	h.must(h.readPages(1000, 50))
	for _, v := range views {
		if difference := h.compareBooks(v, h.readers.read.of(h, v.name)); difference != nil {
			h.t.Fatalf("the client's %v", difference)
		}
	}
}

// checkReceiver does the same for the webhook, once its queue is empty.
func (h *history) checkReceiver(views []view) {
	r := h.readers
	h.startServer()
	harness.Eventually(h.t, func() error {
		pending := h.p.Value("SELECT count(*) FROM cindex_internal.deliveries WHERE state = 'pending' AND subscription = $1", r.subscription.Name)
		for _, request := range r.receiver.Accepted()[r.entered:] {
			e := harness.ParseEntry(h.t, []byte(request.Body))
			h.note("    posted %s %s", e.ID, e.Reason)
			r.posted.of(h, e.Index).Apply(e)
			r.entered++
		}
		if pending != "0" {
			return fmt.Errorf("%s deliveries are pending", pending)
		}
		for _, v := range views {
			if difference := h.compareBooks(v, r.posted.of(h, v.name)); difference != nil {
				return fmt.Errorf("the receiver's %w", difference)
			}
		}
		return nil
	})
}

func (h *history) compareBooks(v view, books *harness.Books) error {
	key, kind, final := "_contract_id", "'created'", "true"
	switch v.source {
	case "exercises":
		key, kind = "_contract_id || '@' || _offset || ':' || _node_id", "'exercised'"
	case "archives":
		kind = "'archived'"
	case "lifecycle", "active":
		// A contract that was only divulged gives no event.
		kind, final = "CASE WHEN _archived_at_offset IS NOT NULL THEN 'archived' WHEN NOT _divulged_only THEN 'created' END", "_archived_at_offset IS NOT NULL"
	}
	key += " || coalesce('/' || (to_jsonb(stored) ->> '_item'), '')"
	parties := h.readers.subscription.Parties
	if !slices.Contains(h.readers.subscription.Indexes, v.name) {
		parties = []string{}
	}
	want := h.p.Rows(fmt.Sprintf(`SELECT %s, %s, _offset, _node_id, to_jsonb(amount) #>> '{}' FROM cindex.%s AS stored
		WHERE %[2]s IS NOT NULL AND NOT (%[4]s AND _offset <= %d) AND (%t OR _readers && '{%s}')`, key, kind, v.name, final, v.expired, parties == nil, strings.Join(parties, ",")))
	held := books.Held()
	maps.DeleteFunc(held, func(_ string, e harness.Entry) bool {
		return v.source == "active" && e.Kind == "archived" || e.Offset <= v.expired && (final == "true" || e.Kind == "archived")
	})
	var got []string
	for key, e := range held {
		got = append(got, fmt.Sprintf("%s|%s|%d|%d|%v", key, e.Kind, e.Offset, e.Node, e.Document["amount"]))
	}
	without := func(rows, others []string) []string {
		return slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return slices.Contains(others, row) })
	}
	if lacking, extra := without(want, got), without(got, want); len(lacking)+len(extra) > 0 {
		return fmt.Errorf("books of %s lack %q, and should not have %q", v.name, lacking, extra)
	}
	return nil
}

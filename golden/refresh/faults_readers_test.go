package refresh_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestOneQuerySeesOneOffset(t *testing.T) {
	t.Parallel()
	l := newLedger(t, 5)
	follower := l.follow()
	l.awaitComplete()
	reader := l.Another()
	finish := repeat(t, func() error {
		rows, err := reader.TryRows(`
			SELECT * FROM (SELECT max(_offset) FROM cindex.ious) AS i (at), (SELECT max(_offset) FROM cindex.payments) AS p (at)
			WHERE i.at IS DISTINCT FROM p.at`)
		if len(rows) > 0 {
			return fmt.Errorf("the tables stand at different offsets: %v", rows)
		}
		return err
	})
	for _, count := range []int{1, 3, 12, 1, 400, 2, 30, 1} {
		l.grow(count)
		l.awaitComplete()
	}
	finish()
	l.stop(follower)
}

func TestClientsDuringAFilterChange(t *testing.T) {
	t.Parallel()
	const size = 800
	l := newLedger(t, size)
	server, follower := l.Serve(), l.follow()
	l.awaitComplete()
	reader := l.Another()
	finishSQL := repeat(t, func() error {
		// The table is whole if it has every contract up to its latest, and never fewer than at the start.
		rows, err := reader.TryRows(`SELECT count(*), max(amount) FROM cindex.ious HAVING count(*) < $1 OR count(*) <> max(amount)`, size)
		if len(rows) > 0 {
			return fmt.Errorf("SQL saw a partial table: %v", rows)
		}
		return err
	})
	finishHTTP := repeat(t, func() error {
		page, err := count(t, server)
		if err == nil && (*page.Count < size || offset(int(*page.Count)) != *page.Offset) {
			return fmt.Errorf("HTTP saw %d documents at offset %d", *page.Count, *page.Offset)
		}
		return err
	})

	// The harness compiles the same migrations again, so that the folder can continue them.
	l.Install(skippingIous, payments)
	for _, column := range []string{"added", "renamed"} {
		l.WriteFilters(skippingIous + column + " = '.contract_id'\n")
		l.Run("compile", "filters", "migrations")
		l.Run("migrate", "migrations")
		l.grow(10)
		l.Await("SELECT next FROM cindex._status WHERE name = 'ious'", "NULL")
		l.awaitComplete()
		l.Expect("SELECT count("+column+") FROM cindex.ious", fmt.Sprint(l.size))
	}
	finishSQL()
	finishHTTP()
	l.stop(follower)
}

// count is safe to call from any goroutine.
func count(t *testing.T, server *harness.Server) (page harness.Page, err error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/query/ious", strings.NewReader(`{"count": true, "limit": 1}`))
	if err != nil {
		return page, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return page, err
	}
	defer func() { _ = response.Body.Close() }()
	err = json.NewDecoder(response.Body).Decode(&page)
	if err == nil && (response.StatusCode != http.StatusOK || page.Count == nil || page.Offset == nil) {
		err = fmt.Errorf("HTTP answered %s: %+v", response.Status, page)
	}
	return page, err
}

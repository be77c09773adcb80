package serve_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestStreamStartsNowAndIsScoped(t *testing.T) {
	t.Parallel()
	p := harness.New(t, oneCoin)
	server := p.ServeAuth()
	alice, bob := openStream(t, server.As("alice"), ""), openStream(t, server.As("bob"), "")
	commit(p, 2, mintFor("a", "alice"), mintFor("b", "bob"))
	commit(p, 3, harness.Archive(coin, "a"), mintFor("both", "alice").ObservedBy("bob"))
	alice.expect("created 2 a", "archived 3 a", "created 3 both")
	bob.expect("created 2 b", "created 3 both")
}

func TestStreamEndsWithItsSubscription(t *testing.T) {
	t.Parallel()
	p := harness.New(t, oneCoin)
	server := p.ServeWith(runtime.ServeOptions{Subscriptions: []runtime.Subscription{{Name: "all", Indexes: []string{"coins"}}}})
	subscribed, other := openPath(t, server, "/v1/events/stream?subscription=all", ""), openStream(t, server, "")
	_, err := p.Database().Subscriptions(t.Context(), nil, true)
	must(t, err)
	subscribed.expect("unknown_subscription", "closed")
	if history, listed := server.Get("/v1/events?subscription=all"), server.Get("/v1/subscriptions"); history.Status != http.StatusNotFound || strings.Contains(listed.Body, "coins") {
		t.Error(history, listed)
	}
	commit(p, 2, mintFor("a", "alice"))
	other.expect("created 2 a")
}

var loopback = regexp.MustCompile(`http://(127\.0\.0\.1:\d+)`)

func addressOf(process *harness.Process) string {
	process.AwaitOutput("http://127.0.0.1:")
	return loopback.FindStringSubmatch(process.Stdout() + process.Stderr())[1]
}

func TestStreamResumesAcrossARestartAndAReset(t *testing.T) {
	t.Parallel()
	p := harness.New(t, oneCoin)
	process := p.Start("serve", "--listen", "127.0.0.1:0")
	first := p.ServerAt(addressOf(process))
	s, idle := openStream(t, first, ""), openStream(t, first, "")
	if outcome := process.Stop(os.Interrupt); outcome.Code != 0 || strings.Contains(outcome.Stderr, "did not finish") {
		t.Fatalf("open streams held up the shutdown: %s", outcome)
	}
	s.expect("unavailable", "closed")
	idle.expect("unavailable", "closed")

	commit(p, 2, mintFor("a", "alice"), mintFor("b", "bob"))
	commit(p, 3, mintFor("lost", "alice"))
	server := p.Serve()
	s = openStream(t, server, s.lastID)
	s.expect("created 2 a")
	s = openStream(t, server, s.lastID)
	s.expect("created 2 b", "created 3 lost")
	before := s.lastID

	p.Owner.Exec("SELECT reset_to_offset(2)")
	p.Refresh()
	commit(p, 3, mintFor("found", "alice"))
	s.expect("rewound 2", "created 3 found")
	s = openStream(t, server, before)
	s.expect("rewound 2")
	openStream(t, server, s.lastID).expect("created 3 found")
}

func TestStreamEndsWithItsToken(t *testing.T) {
	t.Parallel()
	p := harness.New(t, oneCoin)
	server := p.ServeAuth()
	// A token can expire before its stream has begun, so each try has a longer one.
	for life := 2 * time.Second; life < patience; life *= 2 {
		claims := jwt.MapClaims{"sub": "brief", "exp": time.Now().Add(life).Unix()}
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(harness.Secret))
		must(t, err)
		brief := server.WithToken(token)
		response := request(t, brief, streamPath, "")
		if response.StatusCode == http.StatusUnauthorized {
			continue
		}
		streamOf(t, response, "").expect("invalid_token", "closed")
		if got := brief.Get(streamPath); got.Status != http.StatusUnauthorized {
			t.Errorf("an expired token got %d %s", got.Status, got.Body)
		}
		return
	}
	t.Error("every token was refused")
}

func TestStreamFollowsRevokedRights(t *testing.T) {
	t.Parallel()
	p := harness.New(t, oneCoin)
	user := p.NewRoleUser("reader", "alice")
	s := openStream(t, p.ServeAuth().WithToken(p.Token(user, "bob")), "")
	commit(p, 2, mintFor("a", "alice"))
	s.expect("created 2 a")
	must(t, p.Database().DropRole(t.Context(), user))
	for offset, start := int64(3), time.Now(); time.Since(start) < patience/2; offset++ {
		time.Sleep(time.Second)
		commit(p, offset, mintFor(fmt.Sprint("a", offset), "alice"), mintFor(fmt.Sprint("b", offset), "bob"))
		if strings.Contains(s.next(), " b") {
			return
		}
		s.next()
	}
	t.Error("the stream still shows a party whose role was deleted")
}

func TestStalledClientsHoldUpNobody(t *testing.T) {
	t.Parallel()
	p := harness.New(t, oneCoin)
	server := p.Serve()
	// They outnumber the pool's connections, and each is sent more than its socket holds.
	for range 20 {
		openStream(t, server, "")
	}
	reading := openStream(t, server, "")
	var events []harness.Event
	for i := range 24 {
		events = append(events, harness.Create(coin, fmt.Sprint(i), `{"owner": "`+strings.Repeat("x", 256<<10)+`"}`).SignedBy("alice"))
	}
	commit(p, 2, events...)
	for i := range events {
		reading.expect(fmt.Sprint("created 2 ", i))
	}
	commit(p, 3, mintFor("late", "alice"))
	reading.expect("created 3 late")
}

func TestStreamRefusals(t *testing.T) {
	t.Parallel()
	server := harness.New(t, oneCoin).ServeAuth().As("alice")
	expect := func(path, lastID string, status int) {
		t.Helper()
		if got := server.Do(http.MethodGet, path, "", http.Header{"Last-Event-Id": {lastID}}); got.Status != status {
			t.Errorf("%s after %q: %d %s", path, lastID, got.Status, got.Body)
		}
	}
	expect(streamPath, "nonsense", http.StatusBadRequest)
	expect(streamPath+"&token=x", "", http.StatusBadRequest)
	expect("/v1/events/stream?index=absent", "", http.StatusNotFound)
	for range 100 {
		openStream(t, server, "")
	}
	expect(streamPath, "", http.StatusTooManyRequests)
}

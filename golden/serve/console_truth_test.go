//go:build browser

package serve_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

var haltingIous = strings.Replace(consoleIous, `on_error = "skip"`, "", 1)

func twoIous(t *testing.T) *harness.Project {
	p := harness.New(t)
	p.Ingest(notedIou(1, "first", "598.28"), notedIou(2, "second", "1"))
	p.Install(haltingIous)
	p.Refresh()
	return p
}

// faultyProxy stands before a server as a plain proxy does, replacing Host. While down it fails all but the console's files, and while locked it hangs.
type faultyProxy struct {
	URL    string
	down   atomic.Bool
	frozen sync.RWMutex
}

func proxyTo(t *testing.T, server *harness.Server) *faultyProxy {
	target, err := url.Parse(server.URL)
	must(t, err)
	p, forward := &faultyProxy{}, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.frozen.RLock()
		defer p.frozen.RUnlock()
		if p.down.Load() && r.URL.Path != "/" && !strings.HasPrefix(r.URL.Path, "/console/") {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	p.URL = front.URL
	return p
}

func TestConsoleForgetsWhatAnEndedTokenSaw(t *testing.T) {
	atBothWidths(t, func(t *testing.T, open func(string) *browser) {
		p := twoIous(t)
		b, user := open(p.ServeAuth().URL), p.NewRoleUser("reader", "alice")
		b.signIn(p.Token(user), "Token: reader")
		b.visit("GraphQL", "Schema: Query")
		b.set("#operation", "{balances {nodes {total}}}")
		b.visit("Run", "599.28")
		p.Run("role", "drop", user)
		b.await("[role=alert]", "What it showed is cleared")
		b.expectGone("599.28")

		brief, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": "brief", "readAs": []string{"alice"}, "exp": time.Now().Add(10 * time.Second).Unix()}).
			SignedString([]byte(harness.Secret))
		must(t, err)
		b.signIn(brief, "Token: reader")
		b.goTo("#/rollups/balances", "599.28")
		b.await("[role=alert]", "The token has expired")
		b.expectGone("599.28")
		b.awaitValue("sessionStorage.length", "0")
	})
}

func TestConsoleSaysHowOldItsFiguresAre(t *testing.T) {
	atBothWidths(t, func(t *testing.T, open func(string) *browser) {
		p := twoIous(t)
		proxy := proxyTo(t, p.Serve())
		proxy.down.Store(true)
		b := open(proxy.URL)
		b.goTo("#/rollups/balances", "502")
		b.expectGone("No rollup", "No filter")
		proxy.down.Store(false)
		b.await("main", "599.28", " s ago")
		p.Ingest(notedIou(3, "third", "541.11"))
		p.Refresh()
		b.await("main", "1140.39")

		b.goTo("#/indexes/ious", "live")
		func() {
			proxy.frozen.Lock()
			defer proxy.frozen.Unlock()
			b.await("main", "Out of date", "unknown")
			b.awaitValue("document.querySelector('.badge.good')", "null")
		}()
		b.await(".badge", "live")
		p.RemoveFilter("ious")
		p.Install(feesFilter)
		b.await(".badge", "removed")
		p.Run("drop", "ious")
		b.await("main", "No index is named ious")
	})
}

func TestConsoleExplainsAHalt(t *testing.T) {
	atBothWidths(t, func(t *testing.T, open func(string) *browser) {
		p := twoIous(t)
		b := open(p.Serve().URL)
		p.Install(strings.Replace(haltingIous, "[select]", "[select]\nwrong = 'int(.payload.note)'", 1))
		contains(t, p.TryRun("refresh").Stderr, "halted")
		b.await("main", "The next version of ious is halted", "Correct the filter")
		b.await("td", "of the next version halted")

		p.Ingest(notedIou(3, "third", "much"))
		contains(t, p.TryRun("refresh").Stderr, "halted")
		b.goTo("#/rollups/balances", "599.28", "its state is halted, so these figures may be wrong")
		b.visit("See why", `column "amount" failed`, "Correct the filter")
		b.goTo("#/rejects/ious", "has halted on a record", `column "amount" failed`)
	})
}

func TestConsoleFollowsARetry(t *testing.T) {
	t.Setenv("WEBHOOK_SECRET", harness.WebhookSecret)
	for _, width := range []int64{360, 1280} {
		p := twoIous(t)
		receiver, status := switchable(t, http.StatusServiceUnavailable, all)
		b := openBrowser(t, p.ServeWith(runtime.ServeOptions{WebhookAllow: []string{"127.0.0.1"}, Subscriptions: []runtime.Subscription{{
			Name: "app", Indexes: []string{"ious"}, Start: "beginning",
			Webhook: &runtime.Webhook{URL: receiver.URL, Secret: runtime.Secret{Env: "WEBHOOK_SECRET"}, MaxAttempts: 1, Timeout: time.Minute},
		}}}).URL)
		b.resize(width)
		p.Await("SELECT count(*) FROM cindex_internal.deliveries WHERE state = 'dead'", "2")
		status.Store(http.StatusOK)
		b.goTo("#/deliveries", "Newest first")
		b.set("#subscription", "app")
		b.await("main", "Newest first")
		b.set("#state", "dead")
		b.awaitValue("[location.hash, document.querySelector('#subscription')?.value, document.querySelectorAll('td button').length]", "#/deliveries/dead?subscription=app,app,2")
		b.evaluate("((retry) => [retry.click(), retry.click()])(document.querySelector('td button'))")
		b.await("main", "is queued again")
		b.await("td .badge", "delivereddead")
		b.expectGone("Conflict")

		status.Store(http.StatusGone)
		p.Ingest(notedIou(3, "third", "1"))
		p.Refresh()
		b.await("main", "The webhook of app is disabled", "cindex deliveries enable app")
		b.visit("Retry", "nothing is sent while its webhook is disabled")
		b.expectNoFaults()
	}
}

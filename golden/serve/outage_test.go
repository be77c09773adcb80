package serve_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const ourSessions = " FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'cindex'"

// withWebhook has one note, and a webhook for all of them.
func withWebhook(t *testing.T) (*harness.Project, *harness.Receiver) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("a")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	return p, receiver
}

func serveAndRefresh(p *harness.Project, url string) *harness.Process {
	return p.Start("serve", "--refresh", "--listen", "127.0.0.1:0", "--pqs-url", url)
}

func TestSilentConnectionsAreReplaced(t *testing.T) {
	p, receiver := withWebhook(t)
	network := p.Network()
	process := serveAndRefresh(p, network.URL)
	receiver.Await(1)

	// The network fails in the middle of a window, whose session keeps its locks.
	holder := p.Admin.Another()
	holder.Exec("BEGIN; LOCK cindex_internal.audiences IN EXCLUSIVE MODE; LOCK cindex.notes IN SHARE MODE")
	p.Ingest(harness.Tx(2, textNote("b")))
	p.Admin.Await("SELECT count(*) > 0"+ourSessions+" AND wait_event_type = 'Lock'", "t")
	network.Silence()
	holder.Exec("ROLLBACK")

	receiver.Await(2)
	process.AwaitOutput("the connection went silent")
}

func TestALongStatementIsNotTakenForSilence(t *testing.T) {
	t.Parallel()
	p := project(t, harness.Tx(1, textNote("a")))
	expectPatience(t, p, p.URL)
}

// expectPatience holds up a command until it has twice asked whether the server is at work.
func expectPatience(t *testing.T, p *harness.Project, url string) {
	holder := p.Admin.Another()
	holder.Exec("BEGIN; LOCK cindex_internal.catalog")
	process := p.Start("status", "--pqs-url", url)
	p.Admin.Await("SELECT count(*)"+ourSessions+" AND wait_event_type = 'Lock' AND query_start < now() - interval '11 seconds'", "1")
	holder.Exec("ROLLBACK")
	if out := process.Wait(); out.Code != 0 {
		t.Error(out)
	}
}

// setReadOnly changes what new sessions get. Those that are open keep what they had.
func setReadOnly(p *harness.Project, on bool) {
	p.Admin.Exec(fmt.Sprintf("ALTER ROLE %s IN DATABASE %s SET default_transaction_read_only = %t", harness.Role, p.Admin.Value("SELECT current_database()"), on))
}

func TestWorkGoesOnOnceTheDatabaseTakesWritesAgain(t *testing.T) {
	p, receiver := withWebhook(t)
	// With room for only one, no new connection can hide that the old ones stay read-only.
	process := serveAndRefresh(p, p.URL+"&pool_max_conns=1")
	receiver.Await(1)
	setReadOnly(p, true)
	p.Admin.Exec("SELECT pg_terminate_backend(pid)" + ourSessions + " AND usename = '" + harness.Role + "'")
	p.Ingest(harness.Tx(2, textNote("b")))
	process.AwaitOutput("read-only transaction")
	setReadOnly(p, false)
	receiver.Await(2)
}

func TestAServerThatStartsOnAReadOnlyDatabaseDeliversLater(t *testing.T) {
	p, receiver := withWebhook(t)
	p.Ingest(harness.Tx(2, textNote("b")))
	setReadOnly(p, true)
	serveAndRefresh(p, p.URL).AwaitOutput("delivers no webhooks")
	setReadOnly(p, false)
	receiver.Await(2)
}

func TestServeAndFollowWaitForADatabaseThatIsDown(t *testing.T) {
	p, receiver := withWebhook(t)
	p.Ingest(harness.Tx(2, textNote("b")))
	network := p.Network()
	network.SetDown(true)
	p.Env = append(p.Env, "CINDEX_PQS_URL="+network.URL)
	address := freeAddress(t)
	serving, follower, stopped := p.Start("serve", "--listen", address), p.Start("refresh", "--follow"), p.Start("refresh", "--follow")
	for _, process := range []*harness.Process{serving, follower, stopped} {
		process.AwaitOutput("waiting for the database")
	}
	server := p.ServerAt(address)
	if health := server.Get("/v1/health"); health.Status != http.StatusServiceUnavailable {
		t.Errorf("health is %v", health)
	}
	if out := stopped.Stop(os.Interrupt); out.Code != 0 {
		t.Error(out)
	}
	if out := p.TryRun("refresh"); out.Code != 1 || !strings.Contains(out.Stderr, "cannot reach") {
		t.Errorf("a single refresh should not wait: %s", out)
	}

	network.SetDown(false)
	receiver.Await(2)
	serving.AwaitOutput("http://" + address)
	if page := server.Query("notes", "{}"); len(page.Documents) != 2 {
		t.Errorf("got %v", page)
	}
}

func TestServeStartsWhileItsReplicaIsDown(t *testing.T) {
	p, _ := withWebhook(t)
	network := p.Network()
	network.SetDown(true)
	p.Env = append(p.Env, "CINDEX_REPLICA_URL="+network.URL)
	_, server := serve(t, p)
	if answer := server.Post("/query/notes", "{}"); answer.Status != http.StatusServiceUnavailable {
		t.Errorf("got %v", answer)
	}
	network.SetDown(false)
	if page := server.Query("notes", "{}"); len(page.Documents) != 1 {
		t.Errorf("got %v", page)
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

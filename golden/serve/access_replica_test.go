package serve_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// It is not parallel, so that the cluster is small when it is copied.
func TestReplica(t *testing.T) {
	p := harness.New(t, sharedNotes)
	operator := p.Token(p.NewRoleUser("operator"))
	replica, admin := p.Replica()
	split := p.ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{HS256Secret: harness.Secret}, ReplicaURL: replica.URL})
	p.WriteFile("cindex.toml", "[auth]\nhs256_secret_env = 'SECRET'")
	p.Env = []string{"SECRET=" + harness.Secret}
	process := p.Start("serve", "--listen", "127.0.0.1:0", "--pqs-url", replica.URL)
	process.AwaitOutput("http://")
	alone := p.ServerAt(regexp.MustCompile(`http://([0-9.:]+)`).FindStringSubmatch(process.Stderr())[1])

	harness.Eventually(t, func() error { return replica.TryExec("SELECT FROM cindex.notes") })
	expectSeen(t, alone.As("alice"), "a b")
	expectSeen(t, split.As("alice"), "a b")
	expectSeen(t, split.AsAuditor("alice"), "b")

	admin.Exec("SELECT pg_wal_replay_pause()")
	admin.Await("SELECT pg_get_wal_replay_pause_state()", "paused")
	p.Ingest(harness.Tx(20, sharedNote("d", "4", "alice")))
	p.Refresh()
	expectNotFollowing(t, replica, "paused", alone.As("alice"), split.As("alice"))
	if got := ids(split.As("alice").Query("notes", `{"allow_stale": true}`)); got != "a b" {
		t.Errorf("the paused replica holds %s", got)
	}
	expect(t, split.WithToken(operator).Get("/v1/metrics"), 200, `cindex_index_state{index="notes",state="failed"} 1`)
	answers := make(chan harness.Response, 2)
	for _, server := range []*harness.Server{alone, split} {
		go func() { answers <- patiently(server.As("alice"), "notes", `{"min_offset": 20}`) }()
	}
	admin.Exec("SELECT pg_sleep(0.1), pg_wal_replay_resume()")
	expect(t, <-answers, 200, `"offset":20`)
	expect(t, <-answers, 200, `"offset":20`)

	expect(t, alone.WithToken(operator).Get("/v1/indexes"), 200, `"documents":4`)
	expect(t, alone.As("carol").Get("/v1/rejects"), 200, `"bad"`)
	expect(t, alone.WithToken("x").Get("/query/notes"), 401, "")
	process.AwaitOutput("refused a request")
	expect(t, split.WithToken("x").Get("/query/notes"), 401, "")
	p.Expect("SELECT count(*) FROM cindex_internal.audit WHERE action = 'refused'", "1")

	conflict(p, admin, func() { answers <- split.As("alice").Get("/query/notes") })
	expect(t, <-answers, 200, `"offset":20`)

	admin.Exec("ALTER SYSTEM SET primary_conninfo = ''")
	admin.Exec("SELECT pg_reload_conf()")
	admin.Await("SELECT count(*) FROM pg_stat_wal_receiver", "0")
	expectNotFollowing(t, replica, "not streaming", alone.As("alice"), split.As("alice"))
}

func expectNotFollowing(t *testing.T, replica *harness.Session, cause string, servers ...*harness.Server) {
	t.Helper()
	replica.Expect("SELECT state, lag, lag_seconds, message ~ '"+cause+"' FROM cindex._status WHERE name = 'notes'", "failed|NULL|NULL|t")
	expectRaises(t, replica, "SELECT FROM cindex.notes", "failed")
	for _, server := range servers {
		expectProblem(t, server.Get("/query/notes"), 503, "index_not_current", "failed")
	}
}

// patiently asks again for a minute, since replay can take longer than the server waits.
func patiently(server *harness.Server, index, request string) harness.Response {
	for start := time.Now(); ; {
		got := server.Post("/query/"+index, request)
		behind := strings.Contains(got.Body, "offset_not_reached") || strings.Contains(got.Body, "index_not_current")
		if !behind || time.Since(start) > time.Minute {
			return got
		}
	}
}

// conflict has the replica cancel a read: the primary locks the rows' table, waits
// until the read is stuck there, and then locks a relation that the read holds.
func conflict(p *harness.Project, replica *harness.Session, read func()) {
	locker := p.Admin.Another()
	lock := func(relation string) {
		locker.Exec("LOCK " + relation)
		p.Admin.Exec("SELECT pg_logical_emit_message(true, '', '')") // A commit sends the lock on its way.
		replica.Await("SELECT bool_or(granted) FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND relation = '"+relation+"'::regclass", "t")
	}
	locker.Exec("BEGIN")
	lock(p.Admin.Value(`SELECT string_agg(oid::regclass::text, '') FROM (SELECT c.oid FROM pg_class AS c JOIN pg_attribute ON attrelid = c.oid
		WHERE attname = 'amount' AND relkind IN ('r', 'p') ORDER BY c.oid LIMIT 1) AS first`))
	go read()
	replica.Await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
	lock(replica.Value(`SELECT relation::regclass FROM pg_locks JOIN pg_class ON oid = relation
		WHERE granted AND relkind IN ('r', 'v') AND relnamespace = 'cindex_internal'::regnamespace
		AND pid IN (SELECT pid FROM pg_locks WHERE NOT granted) LIMIT 1`))
	locker.Exec("COMMIT")
}

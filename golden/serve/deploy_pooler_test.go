package serve_test

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// With round robin, each transaction of a client runs in another session than the last.
const poolerSettings = `[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = plain
auth_file = %s
pool_mode = transaction
server_round_robin = 1
min_pool_size = 4
`

// startPooler runs PgBouncer before the project's database, and returns what turns a URL into one through it.
func startPooler(t *testing.T, p *harness.Project) (through func(string) string) {
	direct, err := url.Parse(p.URL)
	if err != nil {
		t.Fatal(err)
	}
	address := freeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	p.WriteFile("users.txt", fmt.Sprintf("%q %[1]q\n%q %[2]q\n", harness.Role, harness.OwnerRole))
	p.WriteFile("pgbouncer.ini", fmt.Sprintf(poolerSettings, direct.Hostname(), direct.Port(), port, filepath.Join(p.Dir, "users.txt")))
	args := []string{"pgbouncer.ini"}
	if os.Geteuid() == 0 {
		args = append(args, "--user", "nobody")
	}
	p.StartCommand(p.Command("pgbouncer", args...)).AwaitOutput("process up")
	return func(text string) string { return strings.Replace(text, direct.Host, address, 1) }
}

func TestDeployBehindPgBouncer(t *testing.T) {
	needTools(t)
	p := harness.New(t)
	through := startPooler(t, p)
	p.Env = append(p.Env, "CINDEX_PQS_URL="+through(p.URL))
	ingest := func(offset int64, id string) {
		p.WriteFile("ledger.jsonl", harness.Lines(t, harness.Tx(offset, textNote(id))))
		p.Run("ingest", "file", "ledger.jsonl", "--pqs-url", through(p.Owner.URL))
	}
	ingest(1, "a")
	p.WriteFilters(pooledNotes)
	p.Compile()
	for _, command := range []string{"migrate", "migrate", "refresh", "refresh", "verify", "status", "doctor"} {
		p.Run(command)
	}
	p.Expect("SELECT id FROM cindex.notes", "a")

	receiver, _ := switchable(t, 200, all)
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	process, server := serve(t, p)
	follower := p.Start("refresh", "--follow")
	ingest(2, "b")
	receiver.Await(2)
	p.WriteFilters(pooledNotes + "again = '.contract_id'\n")
	p.Compile()
	p.Run("migrate")
	p.Await("SELECT count(*) FROM pg_attribute WHERE attrelid = 'cindex.notes'::regclass AND attname = 'again'", "1")
	for range 10 {
		if page := server.Query("notes", "{}"); len(page.Documents) != 2 {
			t.Fatalf("got %v", page)
		}
	}
	for _, out := range []harness.Outcome{follower.Stop(os.Interrupt), process.Stop(os.Interrupt)} {
		if out.Code != 0 || strings.Contains(out.Stderr, "prepared statement") || strings.Contains(out.Stderr, "ERROR") {
			t.Error(out)
		}
	}

	// Nothing is left in the sessions, which the pooler's other clients get next.
	p.Admin.Await("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())", "0")
	for range 10 {
		command := p.Command("psql", through(p.URL), "-XAtc", `SELECT name FROM pg_settings WHERE source = 'session' AND setting <> reset_val AND name <> 'application_name'
			UNION ALL SELECT name FROM pg_prepared_statements UNION ALL SELECT pg_listening_channels()`)
		if out := p.StartCommand(command).Wait(); out.Code != 0 || out.Stdout != "" {
			t.Fatal(out)
		}
	}
}

func TestDeployBehindPgBouncerRefusesAnotherIsolationLevel(t *testing.T) {
	needTools(t)
	p := harness.New(t)
	p.Admin.Exec("ALTER DATABASE " + p.Value("SELECT current_database()") + " SET default_transaction_isolation = serializable")
	if out := p.TryRun("refresh", "--pqs-url", startPooler(t, p)(p.URL)); out.Code != 1 || !strings.Contains(out.Stderr, "ALTER ROLE") {
		t.Error(out)
	}
}

func TestDeployBehindPgBouncerWaitsForALongStatement(t *testing.T) {
	needTools(t)
	p := project(t, harness.Tx(1, textNote("a")))
	expectPatience(t, p, startPooler(t, p)(p.URL))
}

const pooledNotes = `name = "notes"
source = "creates"
version = 2
[select]
id = '.contract_id'
`

package authoring_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var localURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

const iouTotal = `name = "total"
source = "sql"
version = 2
inputs = ["ious"]
key = []
sql = "SELECT sum(amount) AS total FROM ious"

[columns]
total = "numeric"
`

// withOwnPostgres is a project whose commands may start a private PostgreSQL, and must leave nothing of it behind.
func withOwnPostgres(t *testing.T, options ...harness.Option) *harness.Project {
	t.Helper()
	p, temp := harness.New(t, options...), sharedTempDir(t)
	p.Env = append(p.Env, "TMPDIR="+temp)
	t.Cleanup(func() {
		if left, err := os.ReadDir(temp); !t.Failed() && (err != nil || len(left) > 0) {
			t.Errorf("left behind: %v, %v", left, err)
		}
	})
	return p
}

func startDev(t *testing.T, p *harness.Project, args ...string) (*harness.Process, *harness.Server) {
	t.Helper()
	dev := p.Start(append([]string{"dev", "--listen", "127.0.0.1:0"}, args...)...)
	return dev, p.ServerAt(shown(t, dev, `http://(127\.0\.0\.1:\d+)`))
}

// awaitAnswer waits until a query's body holds some text.
func awaitAnswer(t *testing.T, server *harness.Server, index, want string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if got := server.Post("/query/"+index, "{}"); !strings.Contains(got.Body, want) {
			return fmt.Errorf("%s answers %s, without %s", index, got.Body, want)
		}
		return nil
	})
}

func TestDevFollowsEachSave(t *testing.T) {
	t.Parallel()
	p := withOwnPostgres(t, harness.NoStore)
	p.WriteFile("ledger.jsonl", harness.Lines(t, iouAt(1, "a", "1.5"), iouAt(2, "b", "2")))
	p.WriteFilters(ious, strings.Replace(ious, `"ious"`, `"other"`, 1))
	dev, server := startDev(t, p, "--ledger", "ledger.jsonl")
	database, err := pgx.Connect(t.Context(), shown(t, dev, `postgres://\S+`))
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close(t.Context())
	generation := func() (id int) {
		if err := database.QueryRow(t.Context(), "SELECT max(id) FROM cindex_internal.generations WHERE index_name = 'other'").Scan(&id); err != nil {
			t.Fatal(err)
		}
		return id
	}
	before := generation()

	p.WriteFilters(iouTotal)
	awaitAnswer(t, server, "total", `"total":"3.5"`)

	// Many editors write another file, and rename it.
	p.WriteFile("filters/.ious.toml.swp", strings.Replace(ious, "version = 1", "version = 2", 1)+"id = 'text(.contract_id)'\n")
	if err := os.Rename(filepath.Join(p.Filters, ".ious.toml.swp"), filepath.Join(p.Filters, "ious.toml")); err != nil {
		t.Fatal(err)
	}
	awaitAnswer(t, server, "ious", `"id":"b"`)

	p.WriteFile("filters/ious.toml", ious+"oops\n")
	shown(t, dev, `ious.toml:8:\d+: invalid TOML`)
	if listed := server.Get("/v1/indexes").Body; !strings.Contains(listed, "ious.toml:8:") {
		t.Errorf("the console is not told: %s", listed)
	}
	awaitAnswer(t, server, "ious", `"id":"b"`)

	p.WriteFilters(strings.Replace(ious, ".payload.amount", ".payload.amont", 1))
	shown(t, dev, "Did you mean `.payload.amount`")
	shown(t, dev, `ious.toml:7:\d+: column "amount" failed`)
	awaitAnswer(t, server, "total", `"total":"3.5"`)

	p.WriteFilters(strings.Replace(ious, "(.payload.amount)", `("10")`, 1))
	awaitAnswer(t, server, "total", `"total":"20"`)
	p.WriteFilters(strings.Replace(ious, `Iou"'`, `Iou" and .payload.amount == "0"'`, 1))
	awaitAnswer(t, server, "total", `"total":null`)
	p.WriteFilters("on_error = 'skip'\n" + strings.Replace(ious, "decimal(", "int(", 1))
	shown(t, dev, "ious has skipped records")
	awaitAnswer(t, server, "total", `"total":"2"`)
	p.RemoveFilter("total")
	awaitAnswer(t, server, "total", "unknown_index")
	if after := generation(); after != before {
		t.Errorf("an index that did not change went from generation %d to %d", before, after)
	}

	expectOutcome(t, dev.Stop(os.Interrupt), 0, "The filters are valid again.", "")
	if _, err := os.Stat(filepath.Join(p.Dir, "migrations")); err == nil {
		t.Error("a folder of migrations was written")
	}
}

func TestDevCopiesPQSAndOnlyReadsIt(t *testing.T) {
	t.Parallel()
	p := withOwnPostgres(t)
	p.Ingest(iouAt(1, "a", "1.5"))
	const objects = "SELECT (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_proc), (SELECT count(*) FROM pg_namespace)"
	before := p.Admin.Value(objects)
	p.WriteFilters(ious, iouTotal)
	dev, server := startDev(t, p)
	awaitAnswer(t, server, "total", `"total":"1.5"`)
	p.Admin.Expect(objects, before)

	p.Ingest(iouAt(2, "b", "2"), harness.Tx(3, harness.Create("app:Main:Loan", "c", `{"amount": "7"}`)))
	awaitAnswer(t, server, "total", `"total":"3.5"`)
	p.WriteFilters(strings.Replace(ious, "Iou", "Loan", 1))
	awaitAnswer(t, server, "total", `"total":"7"`)
	shown(t, dev, "Serving .*ious")
	if ended := dev.Stop(os.Interrupt); ended.Code != 0 || strings.Contains(ended.Stdout+ended.Stderr, "`cindex ") {
		t.Errorf("want no advice to run a command, which would go to the user's PQS: %s", ended)
	}
}

func TestDevSendsOnlyWebhooksOnThisMachine(t *testing.T) {
	t.Parallel()
	p := withOwnPostgres(t, harness.NoStore)
	receiver := harness.NewReceiver(t, func(harness.Posted, http.Header) int { return http.StatusOK })
	p.WriteFile("ledger.jsonl", harness.Lines(t, iouAt(1, "a", "1.5")))
	p.ConfigureWebhooks(receiver.Subscription("near", "ious", "beginning", ""),
		localURL.ReplaceAllString(receiver.Subscription("far", "ious", "beginning", ""), "https://books.invalid"))
	p.WriteFile("filters/ious.toml", "oops")
	dev, _ := startDev(t, p, "--ledger", "ledger.jsonl")
	p.WriteFilters(ious)
	receiver.Await(1)
	expectOutcome(t, dev.Stop(os.Interrupt), 0, "The webhook of far is not on this machine", "")
}

func TestDevSettlesAGapInItsOwnDatabase(t *testing.T) {
	t.Parallel()
	p := withOwnPostgres(t)
	p.Ingest(iouAt(1, "a", "1.5"), iouAt(2, "b", "2"))
	p.WriteFilters(strings.NewReplacer("lifecycle", "active", "version = 1", "version = 2").Replace(ious), iouTotal)
	dev, server := startDev(t, p)
	awaitAnswer(t, server, "total", `"total":"3.5"`)
	letIn := p.ShutOut()
	p.Ingest(harness.Tx(3, harness.Archive("app:Main:Iou", "a")), iouAt(4, "c", "10"), iouAt(5, "d", "100"))
	p.Admin.Exec("SET search_path = " + harness.Schema + "; SELECT prune_archived_to_offset(4)")
	letIn()
	awaitAnswer(t, server, "total", `"total":"112"`)
	if ended := dev.Stop(os.Interrupt); ended.Code != 0 || strings.Contains(ended.Stdout+ended.Stderr, "`cindex ") {
		t.Errorf("want no advice to run a command, which would go to the user's PQS: %s", ended)
	}
}

func TestDevSaysThatItsConfigurationIsOld(t *testing.T) {
	t.Parallel()
	p := withOwnPostgres(t, harness.NoStore)
	p.WriteFile("ledger.jsonl", harness.Lines(t, iouAt(1, "a", "1.5")))
	p.WriteFile("cindex.toml", "[params]\nLEAST = '1'\n")
	p.WriteFilters(ious)
	dev, server := startDev(t, p, "--ledger", "ledger.jsonl")
	p.WriteFile("cindex.toml", "[params]\nLEAST = '2'\n")
	shown(t, dev, "cindex.toml has changed")
	if listed := server.Get("/v1/indexes").Body; !strings.Contains(listed, "cindex.toml has changed") {
		t.Errorf("the console is not told: %s", listed)
	}
	expectOutcome(t, dev.Stop(os.Interrupt), 0, "start this command again", "")
}

package authoring_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const usualAddress = "127.0.0.1:8080"

// TestReadme changes only what the page tells a reader to fill in, and the ports.
func TestReadme(t *testing.T) {
	t.Parallel()
	// Building first keeps the compile time out of the deadlines. Without cgo it links far faster.
	if out, err := exec.Command("make", "-C", harness.Root(t), "build", "CGO_ENABLED=0").CombinedOutput(); err != nil {
		t.Fatalf("make build: %v\n%s", err, out)
	}
	p := harness.New(t, harness.NoStore)
	p.Env = []string{"CGO_ENABLED=0", "CINDEX_PQS_URL=", "CINDEX_PG_BIN=" + os.Getenv("CINDEX_PG_BIN")}
	page := blocks(t, "README.md")

	demo := terminal(t, p, harness.Root(t), script(t, page[:1]))
	shown(t, demo, "Ctrl-C")
	address, url := shown(t, demo, `http://(127\.0\.0\.1:\d+)`), shown(t, demo, `postgres://[^'\s]+`)
	filledIn := strings.NewReplacer(
		"DEMO_URL", url, "DEMO_FOLDER", shown(t, demo, `/\S*cindex-demo-\d+`),
		usualAddress, address, "127.0.0.1:8081", freeAddress(t), "127.0.0.1:9000", freeAddress(t))

	second := terminal(t, p, harness.Root(t), filledIn.Replace(script(t, page[1:])))
	shown(t, second, typedAll)
	shown(t, second, `"documents":\[\{"party":"[^"]+","kind":"\w+",[^}]+"balance":"[\d.]+"\}`)
	shown(t, second, `"documents":\[\{"buyer":"[^"]+","paid":"[\d.]+"\}`)
	shown(t, second, `"documents":\[\{"buyer":[^}]+"purchases":[1-9]`)
	shown(t, second, `(?m)^exercised \d+ \S+ \{.*"paid":"[\d.]+"`)

	for _, recipe := range blocks(t, "docs/examples.md") {
		if recipe.language == "sql" {
			expectRows(t, url, recipe.text)
			continue
		}
		shown(t, terminal(t, p, p.Dir, filledIn.Replace(script(t, []block{recipe}))), `"(documents|events)":\[\{`)
	}
}

func expectRows(t *testing.T, url, query string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if result, err := conn.Exec(t.Context(), query); err != nil || result.RowsAffected() == 0 {
		t.Errorf("%sgives %d rows: %v", query, result.RowsAffected(), err)
	}
}

func TestGettingStarted(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	server, err := pgx.ParseConfig(p.Admin.URL)
	if err != nil {
		t.Fatal(err)
	}
	p.Env = []string{
		searchPath(t), "CINDEX_PQS_URL=",
		"PGHOST=" + server.Host, fmt.Sprint("PGPORT=", server.Port), "PGUSER=" + server.User, "PGPASSWORD=" + server.Password,
	}
	address := freeAddress(t)
	filledIn := strings.NewReplacer(usualAddress, address, "cindex serve", "cindex serve --listen "+address, "getting_started", harness.RoleName())

	shell := terminal(t, p, p.Dir, filledIn.Replace(script(t, blocks(t, "docs/tutorial.md"))))
	shown(t, shell, typedAll)
	shown(t, shell, `(?m)^coins .*live`)
	shown(t, shell, `"documents":\[\{"owner":"[^"]+","amount":"[\d.]+"\}`)
	shown(t, shell, `coins: [1-9]\d* matching, 0 missing, 0 extra, 0 changed`)
}

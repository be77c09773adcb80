package authoring_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const usualAddress = "127.0.0.1:8080"

// TestReadme changes only the ports, and the folder of the tour.
func TestReadme(t *testing.T) {
	t.Parallel()
	// Building first keeps the compile time out of the deadlines. Without cgo it links far faster.
	if out, err := exec.Command("make", "-C", harness.Root(t), "build", "CGO_ENABLED=0").CombinedOutput(); err != nil {
		t.Fatalf("make build: %v\n%s", err, out)
	}
	p := harness.New(t, harness.NoStore)
	p.Env = []string{"CGO_ENABLED=0", "CINDEX_PQS_URL=", "CINDEX_PG_BIN=" + os.Getenv("CINDEX_PG_BIN")}
	page, address := blocks(t, "README.md"), freeAddress(t)
	filter, commands, tour := page[0], page[2], page[3:]

	demo := terminal(t, p, harness.Root(t), strings.Split(commands.text, "\n")[0]+"\n")
	shown(t, demo, "Ctrl-C")

	typed := script(t, append(tour, filter, block{"sh", "curl http://" + usualAddress + `/query/traffic -d '{"fields": ["at", "bytes", "paid"]}'` + "\n"}))
	shell := terminal(t, p, harness.Root(t), strings.NewReplacer(
		"~/cindex-tour", p.Dir+"/tour", usualAddress, address, "cindex dev", "cindex dev --listen "+address, "127.0.0.1:9000", freeAddress(t)).Replace(typed))
	shown(t, shell, `"documents":\[\{"party":"[^"]+","kind":"\w+",[^}]+"balance":"[\d.]+"\}`)
	shown(t, shell, `"documents":\[\{"total"`)
	shown(t, shell, `tests/expected/received.jsonl: updated`)
	shown(t, shell, `tests/expected/received.jsonl: ok`)
	shown(t, shell, `(?m)upserted \d+ .*"amount":"[\d.]+"`)
	shown(t, shell, typedAll)
	for _, answer := range page {
		if answer.language == "json" {
			shown(t, shell, regexp.QuoteMeta(`"documents":[`+strings.Join(strings.Fields(answer.text), "")))
		}
	}
}

func TestTutorial(t *testing.T) {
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
	filledIn := strings.NewReplacer(
		usualAddress, address, "cindex serve", "cindex serve --listen "+address, "cindex_tutorial", harness.RoleName(), "127.0.0.1:9000", freeAddress(t))

	shell := terminal(t, p, p.Dir, filledIn.Replace(script(t, blocks(t, "docs/tutorial.md"))))
	shown(t, shell, `\| mint +\| +[\d.]+ \| +[\d.]+`)
	shown(t, shell, `(?m)^coins .*live`)
	shown(t, shell, `coins: [1-9]\d* matching, 0 missing, 0 extra, 0 changed`)
	shown(t, shell, `upserted \d+ .*"amount":"[\d.]+"`)
	shown(t, shell, `"documents":\[\{"owner":"[^"]+","amount":"[\d.]+"\}`)
	shown(t, shell, `"events":\[\{`)
	shown(t, shell, typedAll)
}

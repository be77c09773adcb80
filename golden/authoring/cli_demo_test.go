package authoring_test

import (
	"errors"
	"math/big"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var (
	printedCurl = regexp.MustCompile(`(?s)curl http://([^/]+)/query/(\w+) [^\n]*?-d '(.*?)'`)
	printedPsql = regexp.MustCompile(`(?s)psql '(.*?)'.*?-c "(.*?)"`)
)

func TestDemoAnswersItsQuestionAndCleansUp(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	temp := sharedTempDir(t)
	p.Env = []string{"TMPDIR=" + temp}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()

	process := p.Start("demo", "--listen", taken.Addr().String())
	process.AwaitOutput("Ctrl-C")
	_, fees, _ := strings.Cut(process.Stdout(), "in the last hour?")
	curl, psql := printedCurl.FindStringSubmatch(fees), printedPsql.FindStringSubmatch(process.Stdout())
	if curl == nil || psql == nil {
		t.Fatalf("no commands in: %s", process.Stdout())
	}
	ask := func() harness.Page { return p.ServerAt(curl[1]).Query(curl[2], curl[3]) }
	first := ask()
	if curl[2] != "fees_per_hour" || len(first.Documents) != 1 {
		t.Fatalf("%s answers with %v", curl[2], first.Documents)
	}
	cc, _ := first.Documents[0]["cc"].(string)
	if total, sum := rational(t, cc), askSQL(t, psql[1], psql[2]); total.Sign() <= 0 || total.Cmp(sum) != 0 {
		t.Errorf("the rollup says %s, and the burns add up to %s", cc, sum.FloatString(10))
	}
	for _, other := range printedCurl.FindAllStringSubmatch(process.Stdout(), -1) {
		if len(p.ServerAt(other[1]).Query(other[2], other[3]).Documents) == 0 {
			t.Errorf("%s has no answer", other[2])
		}
	}
	harness.Eventually(t, func() error {
		if *ask().Offset == *first.Offset {
			return errors.New("the ledger stands still")
		}
		return nil
	})

	expectOutcome(t, process.Stop(os.Interrupt), 0, "synthetic", "")
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
	if conn, err := pgx.Connect(t.Context(), psql[1]); err == nil {
		t.Error("PostgreSQL still runs", conn.Close(t.Context()))
	}
}

// sharedTempDir can be entered by the account that PostgreSQL runs as when the test runs as root.
func sharedTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "cindex-demo-test-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if err := os.Chmod(dir, 0o711); err != nil {
		t.Fatal(err)
	}
	return dir
}

func askSQL(t *testing.T, url, sql string) *big.Rat {
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	var total string
	if err := conn.QueryRow(t.Context(), sql).Scan(&total); err != nil {
		t.Fatal(err)
	}
	return rational(t, total)
}

func rational(t *testing.T, text string) *big.Rat {
	value, ok := new(big.Rat).SetString(text)
	if !ok {
		t.Fatalf("%q is no decimal", text)
	}
	return value
}

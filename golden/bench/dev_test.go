package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// editLoop times `cindex dev` on its synthetic ledger, from the saving of a file until a query shows the change.
func editLoop(t *testing.T, results *table) {
	p := harness.New(t, harness.NoStore)
	p.Env = []string{"CINDEX_PQS_URL="}
	p.Run("init", "--tokens", "--example", "holdings")
	dev := p.Start("dev", "--listen", "127.0.0.1:0")
	defer dev.Stop(os.Interrupt)
	dev.AwaitOutput("Database:")
	server := p.ServerAt(regexp.MustCompile(`http://([^/]+)`).FindStringSubmatch(dev.Stdout())[1])
	edit := func(index, old, changed string) func() time.Duration {
		file := filepath.Join("filters", index+".toml")
		text, saves := harness.ReadFile(t, filepath.Join(p.Dir, file)), 0
		return func() time.Duration {
			saves++
			mark := fmt.Sprint("save-", saves)
			return timed(func() {
				p.WriteFile(file, strings.Replace(text, old, fmt.Sprintf(changed, mark), 1))
				harness.Eventually(t, func() error {
					if got := server.Post("/query/"+index, `{"limit": 1}`); !strings.Contains(got.Body, mark) {
						return fmt.Errorf("%s answers %s", index, got.Body)
					}
					return nil
				})
			})
		}
	}
	times := interleave(5**rounds,
		edit("holdings", "[select]\n", "[select]\nmark = '%q'\n"),
		edit("token_deposits", "payment ->> 'sender'", "'%s'::text"),
		edit("token_holdings", "[select]\n", "[select]\nmark = '%q'\n"))
	results.milliseconds("a filter with a rollup", times[0].median(), under(1000))
	results.milliseconds("a stored view", times[1].median(), under(1000))
	results.milliseconds("a filter beneath the token statements", times[2].median(), under(1000))
}

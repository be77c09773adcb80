package bench

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/examples"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

var (
	//go:embed testdata/wide.toml
	wide string
	//go:embed testdata/legs.toml
	legs string
	//go:embed testdata/multiply.sql
	multiplySQL string
)

const (
	holdingView = "splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding"
	uninstall   = "DROP SCHEMA IF EXISTS cindex, cindex_internal, cindex_migrations CASCADE"
	// smallLedger is the size for sections that measure something other than reading history.
	smallLedger = 3000
)

var ledgers = map[int]harness.Option{}

// ledger starts a project from a synthetic ledger, which is loaded once for each size.
func ledger(t *testing.T, size int) harness.Option {
	if ledgers[size] == nil {
		ledgers[size] = harness.Kept(fmt.Sprint("validator_", size), func(p *harness.Project) {
			took := timed(func() { write(t, p, runtime.SyntheticOptions{Records: size}) })
			registerPackages(p)
			p.Admin.Exec("VACUUM (FREEZE, ANALYZE)")
			t.Logf("loaded %d records in %s", size, took.Round(time.Second))
		})
	}
	return ledgers[size]
}

func wholeLedger(t *testing.T) harness.Option { return ledger(t, *records) }

// wideLedger has three transfers for every ten records of the whole ledger, each in its own transaction. They repeat those of a small ledger.
func wideLedger(t *testing.T) harness.Option {
	const rules, batch = "splice-amulet:Splice.AmuletRules:AmuletRules", 5000
	size := *records * 3 / 10
	return harness.Kept(fmt.Sprint("transfers_", size), func(p *harness.Project) {
		write(t, p, runtime.SyntheticOptions{Records: 10 * smallLedger})
		var models []harness.Event
		for _, text := range p.Owner.Rows(`SELECT jsonb_build_object('type', 'exercised', 'template_fqn', template_fqn, 'contract_id', contract_id, 'choice', choice,
			'consuming', false, 'argument', argument, 'result', result, 'controllers', controllers, 'witnesses', witnesses,
			'package_id', package_id, 'package_version', package_version) FROM exercises('` + rules + `:AmuletRules_Transfer')`) {
			var model harness.Event
			must(t, json.Unmarshal([]byte(text), &model))
			models = append(models, model)
		}
		head, err := p.Store().Head(t.Context())
		must(t, err)
		var transactions []harness.Transaction
		for n := len(models); n < size; n++ {
			tx := harness.Tx(head.Offset+int64(n), models[n%len(models)])
			tx.ID, tx.EffectiveAt = fmt.Sprintf("1220%x", sha256.Sum256([]byte(tx.ID))), head.EffectiveAt.Add(time.Duration(n)*time.Second)
			if transactions = append(transactions, tx); len(transactions) == batch || n == size-1 {
				p.Ingest(transactions...)
				transactions = nil
			}
		}
		registerPackages(p)
		p.Admin.Exec("VACUUM (FREEZE, ANALYZE)")
	})
}

// registerPackages gives the store as many names as a validator's PQS has, each with its own partition.
func registerPackages(p *harness.Project) {
	const templates, choices = 200, 500
	for n := range templates {
		p.Owner.Exec("SELECT __register_type($1, 'template') WHERE (SELECT count(*) FROM __contract_tpe) < $2", fmt.Sprint("unused:Main:Template", n), templates)
	}
	for n := range choices {
		p.Owner.Exec("SELECT __register_choice($1, $2, false) WHERE (SELECT count(*) FROM __exercise_tpe) < $3", fmt.Sprint("unused:Main:Template", n%100), fmt.Sprint("Choice", n), choices)
	}
}

func write(t *testing.T, p *harness.Project, options runtime.SyntheticOptions) runtime.IngestResult {
	t.Helper()
	options.Seed = 1
	result, err := runtime.IngestSynthetic(t.Context(), p.Store(), options)
	must(t, err)
	return result
}

// A filterSet writes filters into a project.
type filterSet func(*testing.T, *harness.Project)

func wideFilter(_ *testing.T, p *harness.Project)      { p.WriteFilters(wide) }
func legsFilter(_ *testing.T, p *harness.Project)      { p.WriteFilters(legs) }
func lifecycleFilter(_ *testing.T, p *harness.Project) { p.WriteExamples("holdings") }

var retention = regexp.MustCompile(`(?m)^retention = .*$`)

// exampleFilters are those that the pull design can run. It leaves out retention, so that every contender keeps the same rows at any size.
func exampleFilters(t *testing.T, p *harness.Project) {
	for _, name := range []string{"ans_operations", "cc_holdings", "holdings", "my_active_holdings", "reward_coupons", "spent_holdings", "validator_licenses"} {
		text, err := fs.ReadFile(examples.Single.Files(), name+".toml")
		must(t, err)
		p.WriteFilters(retention.ReplaceAllString(string(text), ""))
	}
	p.Params["MY_PARTY"] = p.Owner.Value("SELECT payload ->> 'owner' FROM creates('" + holdingView + "') ORDER BY created_at_ix, 1 LIMIT 1")
}

func wideCopies(n int) filterSet {
	return func(_ *testing.T, p *harness.Project) {
		for i := range n {
			p.WriteFilters(strings.Replace(wide, `name = "wide"`, fmt.Sprintf(`name = "wide_%d"`, i), 1))
		}
	}
}

// compiled writes the filters and their migration.
func compiled(t *testing.T, p *harness.Project, sets ...filterSet) *harness.Project {
	for _, set := range sets {
		set(t, p)
	}
	p.Compile()
	return p
}

// inPlace is a project on a loaded ledger itself, which it must not write to.
func inPlace(t *testing.T, loaded harness.Option, sets ...filterSet) *harness.Project {
	p := harness.New(t, loaded, harness.InPlace)
	conn := connect(t, p)
	// Autovacuum would otherwise work on these tables while a later section is timed.
	t.Cleanup(func() {
		_, err := conn.Exec(context.Background(), uninstall)
		must(t, err)
	})
	return compiled(t, p, sets...)
}

// caughtUp is a project on its own copy of a small ledger, with its indexes filled.
func caughtUp(t *testing.T, sets ...filterSet) *harness.Project {
	p := compiled(t, harness.New(t, ledger(t, smallLedger)), sets...)
	reinstall(p)
	p.Refresh()
	return p
}

// reinstall leaves empty indexes, and no dirty page for the next contender to pay for.
func reinstall(p *harness.Project) {
	p.Exec(uninstall)
	p.Migrate()
	p.Admin.Exec("CHECKPOINT")
}

// multiply brings an index to about this many rows, with earlier copies of those that it has.
func multiply(p *harness.Project, index string, rows int) {
	p.Exec(p.Value(multiplySQL, index, rows))
	p.Exec("SELECT cindex_internal.recount(g) FROM cindex_internal.generations AS g WHERE index_name = $1", index)
	p.Admin.Exec("VACUUM (ANALYZE)")
	p.Admin.Exec("CHECKPOINT")
}

// checksum does not depend on the order of the rows.
func checksum(p *harness.Project, query string) string {
	return p.Value("SELECT count(*), sum(hashtextextended(r::text, 0)) FROM (" + query + ") AS r")
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

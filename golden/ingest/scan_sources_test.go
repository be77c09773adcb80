package ingest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const coin, note = "app:Main:Coin", "app:Main:Note"

func filter(name, from, source, field, value string) string {
	return fmt.Sprintf("version = 2\nname = %q\nfrom = %q\nsource = %q\nwhere = '.%s == %q'\n[select]\nid = '.contract_id'\n", name, from, source, field, value)
}

func contracts(name, template string) string {
	return filter(name, "scan", "lifecycle", "template_fqn", template)
}

func says(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, want) {
		t.Errorf("no %q in: %s", want, text)
	}
}

func TestBesidePQS(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(70, harness.Create(coin, "private", `{}`)))
	p.Install(contracts("coins", coin), filter("mine", "pqs", "lifecycle", "template_fqn", coin))
	p.Refresh()
	p.Expect("SELECT name, state FROM cindex._status ORDER BY 1", "coins|waiting", "mine|live")
	p.Run("verify")

	p.IngestScan(harness.Tx(1, harness.Create(coin, "public", `{}`)))
	p.Exec("CALL cindex.refresh()")
	p.Expect("SELECT id FROM cindex.coins UNION ALL SELECT id FROM cindex.mine", "public", "private")
	p.Run("verify")
	p.Run("doctor")
	says(t, p.Run("run", "filters/coins.toml").Stdout, "public")
	says(t, p.Run("run", "filters/mine.toml").Stdout, "private")
	says(t, p.Run("preview", "--scan").Stdout, "public")

	stranger := p.ServeAuth().As("mallory")
	says(t, stranger.Query("coins", `{}`), "public")
	says(t, stranger.Get("/v1/events?index=coins").Body, `"public"`)
	says(t, stranger.Get("/v1/events?index=mine").Body, `"events":[]`)
	p.PartyRole(false, "mallory").Expect("SELECT id FROM coins UNION ALL SELECT id FROM mine", "public")

	p.Admin.Exec("DROP SCHEMA " + harness.Schema + " CASCADE")
	p.IngestScan(harness.Tx(2, harness.Create(coin, "later", `{}`)))
	says(t, p.TryRun("refresh"), "no PQS found")
	p.Expect("SELECT count(*) FROM cindex.coins", "2")
}

func TestViewsAreRefused(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	for field, value := range map[string]string{"payload_type": "interface", "template_fqn": "splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding"} {
		p.WriteFilters(filter("views", "scan", "lifecycle", field, value))
		_, err := p.TryPlan()
		says(t, err, "Scan serves no interface views")
	}
}

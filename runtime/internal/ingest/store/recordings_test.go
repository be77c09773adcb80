package store

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/corpus"
)

// The counts are transactions, creates, interface views and exercises.
var recordings = map[string]string{
	"amulet-0.1.22-wallet":       "31|59|77|98",
	"amulet-0.1.13-wallet":       "31|78|46|77",
	"utility-registry":           "18|30|17|25",
	"localnet-deposit-withdraw":  "2|4|4|8",
	"localnet-two-step-transfer": "2|6|4|4",
	"devnet-transfer-tree":       "1|4|0|3",
	"devnet-transfer-flat":       "1|4|0|0",
	"devnet-validator-snapshot":  "16|17|0|0",
	"devnet-mining-rounds":       "6|6|0|0",
	"sum-app":                    "3|3|0|0",
	"iou":                        "2|2|0|0",
	"scan-doc-excerpts":          "5|2|0|6",
}

func TestRecordingsLoadOnceWithTheirCounts(t *testing.T) {
	for name, counts := range recordings {
		t.Run(name, func(t *testing.T) {
			text := corpus.Read(t, "data", "ledgers", name+".jsonl")
			f := newFixture(t, "")
			first := f.load(WriteOptions{}, text)
			if again := f.load(WriteOptions{}, text); again != (Result{Skipped: first.Transactions, LatestOffset: first.LatestOffset}) {
				t.Errorf("loading again gave %+v after %+v", again, first)
			}
			f.expect(fmt.Sprint("SELECT (SELECT count(*) FROM transactions), count(*) FILTER (WHERE payload_type = 'template'), ",
				"count(*) FILTER (WHERE payload_type = 'interface'), (SELECT count(*) FROM exercises()) FROM creates() => ", counts))
			if name == "amulet-0.1.22-wallet" {
				f.expect("SELECT count(*) FILTER (WHERE NOT witnesses && stakeholders(c) AND divulged_only), " +
					"count(*) FILTER (WHERE isempty(life_ix) AND divulged_only) FROM creates() c WHERE payload_type = 'template' => 20|12")
			}
		})
	}
}

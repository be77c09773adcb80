package authoring_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestSourcesOfVersion2(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]harness.Option{"3.5": nil, "3.4": {harness.Dialect34}} {
		t.Run(name, func(t *testing.T) {
			p := reading(t, options...)
			p.Params = map[string]string{"PACKAGE": "app", "LEAST": "1"}
			p.Ingest(creates(10, 20)...)
			p.Ingest(
				harness.Tx(30, harness.Create(iou, "witnessed", `{"n": "1"}`).WitnessedBy("carol")),
				harness.Tx(40, harness.Archive(iou, "c10")),
				harness.Tx(50, harness.Create(iou, "small", `{"n": "0"}`)),
				harness.Tx(60, harness.Create("app:Main:Other", "other", `{}`)))
			p.WriteFile("records.jsonl", p.Run("preview", "--limit", "0").Stdout)
			for source, want := range map[string][]int64{"active": {20}, "creates": {10, 20, 30}, "archives": {40}} {
				p.WriteFile("f.toml", fmt.Sprintf(`name = "f"
					source = "%s"
					version = 2
					where = 'int(.payload.n) >= "{{LEAST}}" and .template_fqn == "{{PACKAGE}}:Main:Iou"'
					select.package = '"<{{PACKAGE}}>"'`, source))
				lines := expectOffsets(t, p, "run f.toml", want...).Stdout
				expectText(t, lines, `"package":"<app>"`)
				if strings.Contains(lines, `"_op":"append"`) == (source == "active") {
					t.Errorf("%s has the wrong _op:\n%s", source, lines)
				}
				if offline := p.Run("test", "f.toml", "records.jsonl").Stdout; offline != lines {
					t.Errorf("%s: test gives\n%s\nand run gives\n%s", source, offline, lines)
				}
			}
			p.Owner.Expect("SELECT created_at_offset FROM active() ORDER BY 1", "20", "50", "60")
			expectOffsets(t, p, "preview --source active", 20, 50, 60)
			expectOffsets(t, p, "preview --source active --range :30", 20)
		})
	}
}

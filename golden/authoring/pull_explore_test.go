package authoring_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
)

func TestTypes(t *testing.T) {
	p := reading(t)
	if got := p.Run("types", "--json").Stdout; got != "[]\n" {
		t.Errorf("an empty PQS has the types %s", got)
	}
	p.Ingest(harness.Tx(1, harness.Create(iou, "c", `{}`).WithView("api:Api:Asset", `{}`), harness.Exercise(iou, "Pay", "c", `{}`, `{}`)))
	for line, want := range map[string]string{
		"types --templates":                           "interface  api:Api:Asset  1\ntemplate   app:Main:Iou  1\n",
		"types --templates --package app --no-counts": "template   app:Main:Iou\n",
		"types --package ap":                          "",
	} {
		if got := p.Run(strings.Fields(line)...).Stdout; got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	expectText(t, p.Run("types").Stdout, "choice     app:Main:Iou:Archive  0\n", "choice     app:Main:Iou:Pay  1\n")
	choices := strings.Join(strings.Fields(p.Run("types", "--choices", "--json").Stdout), "")
	expectText(t, choices, `"aliases":["app:Main:Iou:Pay","Main:Iou:Pay","Iou:Pay","Pay"],"consuming":false`)
	if strings.Contains(choices, `"template"`) {
		t.Errorf("--choices lists a template: %s", choices)
	}
	expectFailure(t, p, "types --pqs-schema public", 1, `no PQS found in schema "public"`)

	p.Env = []string{"CINDEX_PQS_URL="}
	p.WriteFile("other.toml", fmt.Sprintf("pqs_url = %q\npqs_schema = %q\n", p.URL, harness.Schema))
	expectText(t, p.Run("types", "--config", "other.toml").Stdout, iou)
	p.WriteFile("cinder.toml", fmt.Sprintf("pqs_url = %q\n", p.URL))
	expectText(t, p.Run("types").Stdout, iou)
}

func TestPreview(t *testing.T) {
	p := reading(t)
	p.Ingest(append(creates(upTo(70)...), harness.Tx(9000, harness.Exercise(iou, "Pay", "c1", `{}`, `{}`)))...)
	expectOffsets(t, p, "preview", upTo(10)...)
	expectOffsets(t, p, "preview --limit 0", upTo(70)...)
	expectOffsets(t, p, "preview --range 0:2", 1, 2)
	expectOffsets(t, p, "preview --range 69", 69, 70)
	expectOffsets(t, p, "preview --range :3", 1, 2, 3)
	expectOffsets(t, p, "preview --source exercises", 9000)
	expectOffsets(t, p, `preview --where .contract_id=="c50"`, 50)
	expectText(t, expectOffsets(t, p, `preview --range :1 --where .payload.n.id!="x"`).Stderr, "cannot index")
	expectOffsets(t, p, "preview --where .offset>68", 69, 70)
	expectFailure(t, p, "preview --filter-version 1 --where .offset>1", 1, "cannot order")

	line := expectOffsets(t, p, "preview --limit 1", 1).Stdout
	expectText(t, line, `"created_effective_at":"2026-01-01T00:00:01+00:00"`)
	var record map[string]any
	if err := json.Unmarshal([]byte(line), &record); err != nil || len(record) != len(grammar.Fields(grammar.SourceLifecycle)) {
		t.Errorf("not a whole record (%v): %s", err, line)
	}
}

func TestSave(t *testing.T) {
	p := reading(t)
	p.Ingest(creates(1)...)
	for file, where := range map[string]string{
		"my-ious.toml": isIou,
		"9 Ü.toml":     `.payload.n == "it's ''' \"\"\" \\ $1 %s"`,
		"--.toml":      isIou + " # why\r\n\tand .offset == 1",
	} {
		p.Run("preview", "--where", where, "--save="+file)
		saved := harness.ReadFile(t, filepath.Join(p.Dir, file))
		if filter, err := grammar.Parse(file, []byte(saved+"id = '.contract_id'\n")); err != nil || filter.Where.Text != where {
			t.Errorf("%s does not load with its where (%v):\n%s", file, err, saved)
		}
	}
	expectFailure(t, p, "preview --save my-ious.toml", 1, "never overwrites")
	expectText(t, harness.ReadFile(t, filepath.Join(p.Dir, "my-ious.toml")), `name = "my_ious"`, "where = '"+isIou+"'")
}

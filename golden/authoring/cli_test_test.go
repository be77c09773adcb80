package authoring_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func iouRecord(offset int, payload string) string {
	return fmt.Sprintf(`{"event_type":"created","offset":%d,"node_id":0,"contract_id":"c%[1]d","template_fqn":"app:Main:Iou","payload":%s}`+"\n",
		offset, payload)
}

func iouDocument(offset int, amount string) string {
	return fmt.Sprintf(`{"_op":"upsert","_archived_at_offset":null,"_offset":%d,"_node_id":0,"_contract_id":"c%[1]d","amount":%q}`+"\n",
		offset, amount)
}

func TestRecordsInEveryForm(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteFilters(ious)
	one, two := iouRecord(1, `{"amount":"1.50"}`), iouRecord(2, `{"amount":"2"}`)
	for _, records := range []string{
		one + two,
		"\ufeff" + strings.ReplaceAll(one+"\n"+two, "\n", "\r\n"),
		"[" + one + "," + two + "]",
		strings.ReplaceAll(one+two, ",", ",\n  "),
		one + two + iouRecord(3, `null,"redaction_id":"r"`),
	} {
		command := p.Command(harness.Binary(t), "test", "filters/ious.toml", "-")
		command.Stdin = strings.NewReader(records)
		if got := p.StartCommand(command).Wait(); got.Code != 0 || got.Stdout != iouDocument(1, "1.50")+iouDocument(2, "2") {
			t.Errorf("%s gave %s", records, got)
		}
	}
	for _, records := range []string{one + "{\"a\":\n" + two, one + "7", one + "}", "[" + one, "[" + one + two + "]", one + "{\"a\":\"\xff\"}"} {
		p.WriteFile("bad.jsonl", records)
		expectOutcome(t, p.TryRun("test", "filters/ious.toml", "bad.jsonl"), 1, "", "bad.jsonl:2: ")
	}
	p.WriteFilters("on_error = 'skip'\n" + ious)
	p.WriteFile("sparse.jsonl", `{"template_fqn":"app:Main:Iou","payload":{"amount":"1"}}`)
	expectOutcome(t, p.TryRun("test", "filters/ious.toml", "sparse.jsonl"), 1, "", "sparse.jsonl:1: a record's offset")
}

func TestExpectedDocuments(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteFilters(ious)
	p.WriteFile("in", iouRecord(1, `{"amount":"1.50"}`)+iouRecord(2, `{"amount":"2"}`))
	test := func(args ...string) harness.Outcome {
		return p.TryRun(append([]string{"test", "filters/ious.toml", "in"}, args...)...)
	}
	expectOutcome(t, test("out"), 1, "", "--update writes it")
	expectOutcome(t, test("--update"), 2, "", "--update needs")
	expectOutcome(t, test("./in", "--update"), 2, "", "cannot be the filter or the records")
	expectOutcome(t, test("--expect", "out", "--update"), 0, "updated", "")
	expectOutcome(t, test("out"), 0, "out: ok", "")

	one, two := iouDocument(1, "1.50"), iouDocument(2, "2")
	p.WriteFile("out", strings.Replace(one, `"_offset":1,"_node_id":0`, `"_node_id": 0, "_offset": 1.0`, 1)+two)
	expectOutcome(t, test("out"), 0, "out: ok", "")
	for expected, difference := range map[string]string{
		iouDocument(1, "1.5") + two:     "out:1: the document of in:1 differs\n  - \"amount\": \"1.5\"\n  + \"amount\": \"1.50\"\n",
		two:                             "in:1: this record gave a document that is not expected",
		one + iouDocument(7, "7") + two: "out:2: no record gave this document",
		two + one:                       `- "_offset": 2`,
	} {
		p.WriteFile("out", expected)
		expectOutcome(t, test("out"), 1, difference, "differ from out")
	}
}

func TestWhereAndOnErrorActAsInTheDatabase(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	var records string
	for i, owner := range []string{`{"id":"x"}`, `"alice"`, `{"id":"y"}`, `["x"]`, `null`, `{"id":1.0}`} {
		payload := `{"amount":"1","owner":` + owner + `}`
		records += iouRecord(i+1, payload)
		p.Ingest(harness.Tx(int64(i+1), harness.Create("app:Main:Iou", fmt.Sprint("c", i+1), payload)))
	}
	p.WriteFile("in", records)
	conditions := []string{`== "x"`, `!= "x"`, `== null`, `== 1 or .offset == 3`, `== "x" | not`, `!= .payload.absent`}
	for i, condition := range conditions {
		p.WriteFilters("on_error = 'skip'\n" + strings.NewReplacer("ious", fmt.Sprint("w", i), `Iou"`, `Iou" and (.payload.owner.id `+condition+")").Replace(ious))
	}
	p.Install()
	p.Refresh()
	for i, condition := range conditions {
		name := fmt.Sprint("w", i)
		var want string
		for offset := 1; offset <= 6; offset++ {
			want += strings.Repeat(iouDocument(offset, "1"), len(p.Rows("SELECT 1 FROM cindex."+name+" WHERE _offset = $1", offset)))
		}
		got := p.Run("test", "filters/"+name+".toml", "in")
		if got.Stdout != want || !strings.Contains(got.Stderr, fmt.Sprintf("skipped: %d\n", p.Status(name).Rejected)) {
			t.Errorf("%s: the database rejected %d and kept\n%sbut got %s", condition, p.Status(name).Rejected, want, got)
		}
	}
	p.WriteFilters(strings.Replace(ious, `Iou"`, `Iou" and .payload.owner.id != "z"`, 1))
	expectOutcome(t, p.TryRun("test", "filters/ious.toml", "in"), 1, iouDocument(1, "1"), "in:2: ")
}

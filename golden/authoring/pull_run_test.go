package authoring_test

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestRangesAndCursors(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]harness.Option{"3.5": nil, "3.4": {harness.Dialect34}} {
		t.Run(name, func(t *testing.T) {
			p := reading(t, options...)
			expectText(t, expectOffsets(t, p, "run f.toml").Stderr, "no transactions")
			p.Ingest(creates(10, 20, 1010, 1011, 5000)...)
			first := expectOffsets(t, p, "run f.toml", 10, 20, 1010)
			expectText(t, first.Stderr, "from=10 to=1010")
			expectOffsets(t, p, "run f.toml --from 11", 20, 1010, 1011)
			expectOffsets(t, p, "run f.toml --to +10", 10, 20)
			expectOffsets(t, p, "run f.toml --from 1011 --to +9223372036854775807", 1011, 5000)
			expectOffsets(t, p, "run f.toml --from 6000")
			expectOffsets(t, p, "run f.toml --to 1011 --cursor "+cursorOf(first), 1011)
			inGap := cursorOf(expectOffsets(t, p, "run f.toml --to 15", 10))
			last := cursorOf(expectOffsets(t, p, "run f.toml --cursor "+inGap, 20, 1010, 1011, 5000))
			if again := cursorOf(expectOffsets(t, p, "run f.toml --cursor "+last)); again != last {
				t.Errorf("an empty run moved the cursor from %s to %s", last, again)
			}
			expectFailure(t, p, "run f.toml --from 9", 1, "before the oldest")
			expectFailure(t, p, "run f.toml --cursor "+last[:len(last)-2], 1, "malformed")
			p.Owner.Exec("SELECT reset_to_offset(1011)")
			other := creates(5000)[0]
			other.ID = "another"
			p.Ingest(other)
			expectFailure(t, p, "run f.toml --cursor "+last, 1, "no longer has")
		})
	}
}

func TestWrongUsage(t *testing.T) {
	p := reading(t, harness.NoStore)
	for line, want := range map[string]string{
		"run f.toml --cursor x --to +5": "does not work with --cursor", "run f.toml --cursor x --from 5": "pass one",
		"run f.toml --from -1": "--from must", "run f.toml --to +x": "--to must", "run f.toml --from 5 --to 4": "before --from",
		"preview --range 5:4": "ends before", "preview --range a": "--range must", "preview --limit -1": "--limit must",
		"preview --source live": "--source must",
	} {
		expectFailure(t, p, line, 2, want)
	}
	expectFailure(t, p, "types", 1, "no PQS found")
}

func TestLines(t *testing.T) {
	p := reading(t)
	p.Ingest(append(creates(1), harness.Tx(2, harness.Exercise(iou, "Pay", "c1", `{"to": "<b>"}`, `{}`).Consuming()))...)
	p.WriteFile("e.toml", "name = 'e'\nsource = 'exercises'\nversion = 1\n[select]\nto = '.argument.to'\n")
	want := `{"_op":"upsert","_archived_at_offset":null,"_offset":1,"_node_id":0,"_contract_id":"c1","z":1,"a":"created"}
{"_op":"upsert","_archived_at_offset":2,"_offset":2,"_node_id":0,"_contract_id":"c1","z":1,"a":"archived"}
{"_op":"append","_offset":2,"_node_id":0,"_contract_id":"c1","to":"<b>"}
`
	if got := p.Run("run", "f.toml").Stdout + p.Run("run", "e.toml").Stdout; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
	p.Owner.Exec("SELECT redact_contract('c1', 'request')")
	expectOffsets(t, p, "run f.toml")
}

func TestOnError(t *testing.T) {
	p := reading(t)
	transactions := creates(upTo(250)...)
	transactions[229] = harness.Tx(230, harness.Create(iou, "bad", `{"n": "x"}`))
	p.Ingest(transactions...)
	if lines := strings.Count(expectFailure(t, p, "run f.toml", 1, "contract bad").Stdout, "\n"); lines != 200 {
		t.Errorf("a halt left %d lines, want two batches", lines)
	}
	writeFilter(p, isIou, "skip")
	expectText(t, expectOffsets(t, p, "run f.toml --from 229 --to 231", 229, 231).Stderr, "contract_id=bad", "dropped=1")
}

func TestWhere(t *testing.T) {
	p := reading(t)
	p.Ingest(creates(1)...)
	writeFilter(p, `.payload.n.id == "x"`, "halt")
	expectOffsets(t, p, "run f.toml")
	expectFailure(t, p, "run f.toml --no-predicate", 1, "cannot index")
	writeFilter(p, `.payload.n.id != "x"`, "halt")
	expectFailure(t, p, "run f.toml", 1, "cannot index")
	writeFilter(p, isIou+` or .template_fqn == "new:Main:Later"`, "halt")
	expectText(t, expectOffsets(t, p, "run f.toml", 1).Stderr, "name=new:Main:Later")
	writeFilter(p, `.template_fqn == "new:Main:Later"`, "halt")
	expectOffsets(t, p, "run f.toml")
	writeFilter(p, `.template_fqn == "Iou"`, "halt")
	expectText(t, expectOffsets(t, p, "run f.toml").Stderr, "no record has this name")
}

func TestPruning(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]harness.Option{"3.5": nil, "3.4": {harness.Dialect34}} {
		t.Run(name, func(t *testing.T) {
			p := reading(t, options...)
			p.Ingest(append(creates(1, 2), harness.Tx(3, harness.Archive(iou, "c2")), creates(4)[0])...)
			before := expectOffsets(t, p, "run f.toml --to 2", 1, 2)
			if strings.Contains(before.Stderr, "pruned") {
				t.Errorf("a warning before any pruning: %s", before)
			}
			p.Owner.Exec("SELECT prune_archived_to_offset(3)")
			expectText(t, expectOffsets(t, p, "run f.toml", 1, 4).Stderr, "pruned history")
			expectFailure(t, p, "run f.toml --cursor "+cursorOf(before), 1, "no longer has")
		})
	}
}

// The seed is larger than a window's memory, and its output larger than a pipe.
func TestLargeSeedAndStalledReader(t *testing.T) {
	p := reading(t)
	var events []harness.Event
	for i := range 100 {
		events = append(events, harness.Create(iou, fmt.Sprint("c", i), `{"n": "1", "text": "`+strings.Repeat("x", 100_000)+`"}`))
	}
	p.Seed(harness.Tx(7, events...))
	seeded := p.Run("run", "f.toml")
	if lines := strings.Count(seeded.Stdout, "\n"); lines != len(events) {
		t.Errorf("%d lines for %d contracts", lines, len(events))
	}
	expectOffsets(t, p, "run f.toml --cursor "+cursorOf(seeded))

	command := p.Command(harness.Binary(t), "preview", "--limit", "0")
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(pipe).ReadString('\n'); err != nil {
		t.Error(err)
	}
	p.Admin.Expect("SELECT DISTINCT state FROM pg_stat_activity WHERE datname = current_database() AND usename = '"+harness.Role+"'", "idle")
	_ = pipe.Close()
	if err := command.Wait(); err != nil {
		t.Errorf("after a closed pipe: %v", err)
	}
}

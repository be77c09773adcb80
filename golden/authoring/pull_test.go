package authoring_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	iou   = "app:Main:Iou"
	isIou = `.template_fqn == "app:Main:Iou"`
)

// reading returns a project whose role can write nothing and starts with misleading settings.
func reading(t *testing.T, options ...harness.Option) *harness.Project {
	t.Helper()
	t.Parallel()
	p := harness.New(t, options...)
	database := p.Value("SELECT quote_ident(current_database())")
	p.Admin.Exec("REVOKE CREATE ON DATABASE " + database + " FROM " + harness.Role)
	for _, setting := range []string{"default_transaction_read_only = on", "bytea_output = 'escape'", "pqs.session_offset_latest = '1'"} {
		p.Admin.Exec("ALTER ROLE " + harness.Role + " IN DATABASE " + database + " SET " + setting)
	}
	writeFilter(p, isIou, "halt")
	return p
}

func writeFilter(p *harness.Project, where, onError string) {
	p.WriteFile("f.toml", fmt.Sprintf("name = 'f'\nsource = 'lifecycle'\nversion = 1\nwhere = '%s'\non_error = '%s'\n"+
		"[select]\nz = 'int(.payload.n)'\na = '.event_type'\n", where, onError))
}

// creates builds a transaction at each offset, with the contract "cOFFSET".
func creates(offsets ...int64) (transactions []harness.Transaction) {
	for _, offset := range offsets {
		transactions = append(transactions, harness.Tx(offset, harness.Create(iou, fmt.Sprint("c", offset), `{"n": "1"}`)))
	}
	return transactions
}

func upTo(n int64) (offsets []int64) {
	for offset := range n {
		offsets = append(offsets, offset+1)
	}
	return offsets
}

// expectOffsets runs a command that must succeed, and compares the offsets of its lines.
func expectOffsets(t *testing.T, p *harness.Project, line string, want ...int64) harness.Outcome {
	t.Helper()
	outcome := p.Run(strings.Fields(line)...)
	var got []int64
	for text := range strings.Lines(outcome.Stdout) {
		var at struct {
			Document int64 `json:"_offset"`
			Record   int64 `json:"offset"`
		}
		if err := json.Unmarshal([]byte(text), &at); err != nil {
			t.Fatal(err)
		}
		got = append(got, at.Document+at.Record)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: offsets %v, want %v\n%s", line, got, want, outcome.Stderr)
	}
	return outcome
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func expectFailure(t *testing.T, p *harness.Project, line string, code int, message string) harness.Outcome {
	t.Helper()
	outcome := p.TryRun(strings.Fields(line)...)
	if outcome.Code != code || !strings.Contains(outcome.Stderr, message) || cursorOf(outcome) != "" {
		t.Errorf("%s: want status %d, %q and no cursor, got %s", line, code, message, outcome)
	}
	return outcome
}

func cursorOf(outcome harness.Outcome) string {
	if match := regexp.MustCompile(`resume from this cursor.*cursor=(\S+)`).FindStringSubmatch(outcome.Stderr); match != nil {
		return match[1]
	}
	return ""
}

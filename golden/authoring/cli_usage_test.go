package authoring_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestWrongUsageExitsWith2(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	for line, want := range map[string]string{
		"":                                "expected a command",
		"compil filters":                  "did you mean `compile`?",
		"run":                             "missing FILTER",
		"test --ledger x":                 "--ledger needs --expect FOLDER",
		"compile filters out --chek":      "did you mean `--check`?",
		"status extra":                    "takes no arguments",
		"status --log-format xml":         "must be one of text, json",
		"refresh --workers 0":             "--workers must be at least 1",
		"refresh ious --window many":      "invalid value",
		"params set":                      "NAME=VALUE",
		"params set OWNER=":               "is empty",
		"params owner=alice":              "capital letters",
		"params A=1 --apply":              "--apply takes its values",
		"refresh --param OWNER":           "NAME=VALUE",
		"serve --listen 8080":             "HOST:PORT",
		"ingest":                          "expected a command: file, synthetic",
		"ingest file":                     "missing LEDGER.jsonl",
		"ingest synthetic --rate -1":      "--rate must be",
		"ingest synthetic --span -1h":     "--span must be",
		"ingest synthetic --records=-100": "--records must be",
	} {
		expectOutcome(t, p.TryRun(strings.Fields(line)...), 2, "", want)
	}
}

func TestEveryHelpHasAnExample(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	seen := 0
	for queue := [][]string{nil}; len(queue) > 0; queue, seen = queue[1:], seen+1 {
		path := queue[0]
		help := p.Run(append([]string{"--help"}, path...)...).Stdout
		if _, example, _ := strings.Cut(help, "Example:"); !strings.Contains(example, "cindex "+strings.Join(path, " ")) {
			t.Errorf("no example in:\n%s", help)
		}
		_, commands, _ := strings.Cut(help, "COMMANDS:\n")
		commands, _, _ = strings.Cut(commands, "\n\n")
		for line := range strings.Lines(commands) {
			queue = append(queue, strings.Fields(strings.Join(path, " ")+" "+strings.Fields(line)[0]))
		}
	}
	if seen < 15 {
		t.Errorf("found only %d help pages", seen)
	}
}

func TestConnectionSettings(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Install(ious)
	p.Env = []string{"CINDEX_PQS_URL="}
	expectOutcome(t, p.TryRun("status"), 1, "", "no PQS database is configured")
	expectOutcome(t, p.TryRun("--pqs-url", p.URL, "status"), 0, "ious", "")
	expectOutcome(t, p.TryRun("--json", "status", "--pqs-url="+p.URL), 0, `"name": "ious"`, "")

	p.WriteFile("other.toml", "\ufeffpqs_url = '"+p.URL+"'\r\n")
	expectOutcome(t, p.TryRun("status", "--config", "other.toml"), 0, "ious", "")
	expectOutcome(t, p.TryRun("refresh", "--config", "other.toml", "--pqs-schema", "elsewhere"), 1, "", "elsewhere")
	p.WriteFile("cindex.toml", "pqs_shema = 'ledger'\n")
	expectOutcome(t, p.TryRun("status"), 1, "", "cindex.toml:1:1: unknown key `pqs_shema`; did you mean `pqs_schema`?")
}

func TestAMalformedURLKeepsItsPassword(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteFilters(ious)
	p.Compile()
	p.Env = []string{"CINDEX_PQS_URL=postgres://user:hunter2%zz@127.0.0.1:port/pqs"}
	for _, line := range []string{"status", "migrate", "refresh", "ingest synthetic", "serve --listen 127.0.0.1:0"} {
		if got := p.TryRun(strings.Fields(line)...); got.Code != 1 || strings.Contains(got.String(), "hunter2") {
			t.Errorf("%s: %s", line, got)
		}
	}
}

func TestJSONLogsIncludeTheFailure(t *testing.T) {
	t.Parallel()
	got := harness.New(t, harness.NoStore).TryRun("validate", "absent.toml", "--log-format", "json")
	var record struct{ Level, Error string }
	err := json.Unmarshal([]byte(got.Stderr), &record)
	if err != nil || got.Code != 1 || record.Level != "ERROR" || !strings.Contains(record.Error, "absent.toml") {
		t.Errorf("%v: %s", err, got)
	}
}

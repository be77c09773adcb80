package authoring_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestBashCompletion(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteFile("cindex.bash", p.Run("completion", "bash").Stdout)
	const script = `source ./cindex.bash; COMP_WORDS=(cindex "$@"); COMP_CWORD=$#; _cindex; echo "${COMPREPLY[*]}"`
	for line, want := range map[string]string{
		"comp":                        "compile completion",
		"--log-level warn val":        "validate",
		"--config val":                "",
		"ingest sy":                   "synthetic",
		"ingest synthetic --se":       "--seed",
		"test a.toml status --up":     "--update",
		"refresh holdings --pqs-":     "--pqs-schema --pqs-url",
		"validate filters/holdings.t": "",
	} {
		got := p.StartCommand(p.Command("bash", append([]string{"-c", script, "bash"}, strings.Fields(line)...)...)).Wait()
		if got.Stdout != want+"\n" || got.Stderr != "" {
			t.Errorf("%s: want %q, got %s", line, want, got)
		}
	}
	expectOutcome(t, p.TryRun("completion", "zsh"), 0, "--workers", "")
	expectOutcome(t, p.TryRun("completion", "fish"), 0, "--workers", "")
	expectOutcome(t, p.TryRun("completion", "csh"), 2, "", "bash, zsh, fish")
}

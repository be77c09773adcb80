package serve_test

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const deploy = "../../deploy/"

var tools = flag.Bool("tools", false, "also run the checks that need helm, docker-compose, promtool, pg_cron and pgbouncer")

const deployedIous = `
version = 2
name = "ious"
source = "creates"
where = '.template_fqn == "app:Main:Iou"'
[select]
owner = '.payload.owner'
`

func ownedIou(offset int64, owner string) harness.Transaction {
	return harness.Tx(offset, harness.Create("app:Main:Iou", "of-"+owner, `{"owner": "`+owner+`"}`))
}

// newProject has a record and a migration, which is not applied.
func newProject(t *testing.T) *harness.Project {
	p := harness.New(t)
	p.Ingest(ownedIou(10, "alice"))
	p.WriteFilters(deployedIous)
	p.Compile()
	return p
}

func needTools(t *testing.T) {
	t.Helper()
	if !*tools {
		t.Skip("run by `make test-deploy`")
	}
}

// tool returns the standard output of a program that must succeed.
func tool(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return string(out)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

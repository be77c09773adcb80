package serve_test

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const installedBinary = "/usr/local/bin/cindex"

func TestDeployCronAndSystemdCommandsRun(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.WriteFile("cindex.toml", "")
	for _, file := range []string{"systemd/cindex.service", "systemd/cindex-refresh.service", "cron/cindex.cron"} {
		lines := regexp.MustCompile(installedBinary+" (.+)").FindAllStringSubmatch(read(t, deploy+file), -1)
		if len(lines) == 0 {
			t.Errorf("%s does not run %s", file, installedBinary)
		}
		for _, line := range lines {
			launch(t, p, strings.Fields(line[1]), nil)
		}
	}
	p.Expect("SELECT _offset FROM cindex.ious", "10")
}

func TestDeploySystemdAcceptsTheUnits(t *testing.T) {
	needTools(t)
	t.Parallel()
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("this machine has no systemd")
	}
	folder, args := t.TempDir(), []string{"verify"}
	for _, name := range []string{"cindex.service", "cindex-refresh.service", "cindex-refresh.timer"} {
		path, text := filepath.Join(folder, name), read(t, deploy+"systemd/"+name)
		must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, installedBinary, harness.Binary(t))), 0o600))
		args = append(args, path)
	}
	// An unknown key is only a warning.
	if out, err := exec.Command("systemd-analyze", args...).CombinedOutput(); err != nil || strings.Contains(string(out), "cindex") {
		t.Errorf("systemd-analyze: %v\n%s", err, out)
	}
}

func TestDeployPgCronRefreshes(t *testing.T) {
	needTools(t)
	t.Parallel()
	p := newProject(t)
	p.Migrate()
	address, err := url.Parse(p.Admin.URL)
	must(t, err)
	database := address.Path[1:]
	address.Path = "postgres"
	cron := p.Admin.Another()
	cron.URL = address.String()

	// pg_cron logs in as any client does, and has no password.
	rules := cron.Value("SHOW hba_file")
	must(t, os.WriteFile(rules, []byte("host "+database+" "+harness.Role+" 127.0.0.1/32 trust\n"+read(t, rules)), 0o600))
	cron.Exec("SELECT pg_reload_conf()")
	cron.Exec("CREATE EXTENSION pg_cron")
	cron.Exec(strings.NewReplacer("'pqs'", "'"+database+"'", "'cindex'", "'"+harness.Role+"'").Replace(read(t, deploy+"cron/pg_cron.sql")))

	var results []string
	for deadline := time.Now().Add(3 * time.Minute); len(results) == 0 && time.Now().Before(deadline); time.Sleep(time.Second) {
		results = cron.Rows("SELECT status, return_message FROM cron.job_run_details WHERE end_time IS NOT NULL")
	}
	cron.Exec("DELETE FROM cron.job")
	if len(results) == 0 || !strings.HasPrefix(results[0], "succeeded") {
		t.Fatalf("the job's results are %q", results)
	}
	p.Expect("SELECT _offset FROM cindex.ious", "10")
}

package serve_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

type service struct {
	Command     []string
	Environment map[string]string
}

// environment leaves out the database, for which the test's own stands.
func (s service) environment() (env []string) {
	for name, value := range s.Environment {
		if name != "CINDEX_PQS_URL" && !strings.HasPrefix(name, "PG") {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func compose(t *testing.T, variables []string, args ...string) map[string]service {
	var project struct{ Services map[string]service }
	line := slices.Concat(variables, []string{"docker-compose"}, args, []string{"config", "--format=json"})
	must(t, json.Unmarshal([]byte(tool(t, "env", line...)), &project))
	return project.Services
}

func launchServices(t *testing.T, p *harness.Project, services map[string]service, names ...string) {
	t.Helper()
	for _, name := range names {
		if len(services[name].Command) == 0 {
			t.Fatalf("no service %s has a command", name)
		}
		launch(t, p, services[name].Command, services[name].environment())
	}
}

func TestDeployComposeRuns(t *testing.T) {
	needTools(t)
	t.Parallel()
	p := newProject(t)
	p.WriteFile("cindex.toml", "[auth]\nhs256_secret_env = \"SECRET\"\n")
	p.WriteFile("cindex.env", "SECRET=synthetic\nCINDEX_PQS_URL=host=pqs\n")
	services := compose(t, []string{"CINDEX_PROJECT=" + p.Dir}, "-f", deploy+"compose/compose.yaml")
	if got := services["serve"].Environment["CINDEX_PQS_URL"]; got != "host=pqs" {
		t.Errorf("the URL in cindex.env became %q", got)
	}
	launchServices(t, p, services, "migrate", "serve")
	p.Expect("SELECT _offset FROM cindex.ious", "10")
}

func TestDeployComposeRunsOnASyntheticLedger(t *testing.T) {
	needTools(t)
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteExamples("holdings")
	p.Compile()
	services := compose(t, []string{"CINDEX_PROJECT=" + p.Dir}, "-f", deploy+"compose/compose.yaml", "-f", deploy+"compose/synthetic.yaml")
	launchServices(t, p, services, "history", "migrate")
	ledger := start(p, services["ledger"].Command, services["ledger"].environment())
	launchServices(t, p, services, "serve")
	p.Expect("SELECT (count(*) > 0)::text FROM cindex.holdings", "true")
	if outcome := ledger.Stop(syscall.SIGTERM); outcome.Code != 0 {
		t.Error(outcome)
	}
}

func TestDeployComposeRunsOnACopy(t *testing.T) {
	needTools(t)
	t.Parallel()
	source, p := newProject(t), harness.New(t, harness.NoStore)
	p.Filters = source.Filters
	p.Compile()
	p.WriteFile("cindex.toml", "[auth]\nhs256_secret_env = 'SECRET'\n[sources.pqs]\nurl_env = 'SOURCE_URL'\n")
	p.WriteFile("cindex.env", "SECRET=synthetic\nSOURCE_URL="+source.URL+"\n")
	services := compose(t, []string{"CINDEX_PROJECT=" + p.Dir, "CINDEX_DATABASE_PASSWORD=synthetic"}, "-f", deploy+"compose/compose.yaml", "-f", deploy+"compose/copy.yaml")
	launchServices(t, p, services, "migrate")
	copier := start(p, services["copy"].Command, services["copy"].environment())
	launchServices(t, p, services, "serve")
	p.Expect("SELECT _offset FROM cindex.ious", "10")
	if outcome := copier.Stop(syscall.SIGTERM); outcome.Code != 0 {
		t.Error(outcome)
	}
}

func TestDeployQuickstartModuleRuns(t *testing.T) {
	needTools(t)
	t.Parallel()
	module, err := filepath.Abs(deploy + "quickstart/cindex")
	must(t, err)
	for _, mode := range []string{"oauth2", "shared-secret"} {
		services := compose(t, []string{"MODULES_DIR=" + filepath.Dir(module), "AUTH_MODE=" + mode, "DB_USER=user", "DB_PASSWORD=password"},
			"-f", "testdata/deploy/quickstart.yaml", "-f", module+"/compose.yaml", "--env-file", module+"/compose.env",
			"--profile=cindex", "--profile=pqs-app-provider")
		if got := services["pqs-app-provider"].Environment["SCRIBE_PIPELINE_DATASOURCE"]; got != "TransactionTreeStream" {
			t.Errorf("PQS would store no exercises: its data source is %q", got)
		}
		p := newProject(t)
		configure(t, p, mode+".toml", read(t, module+"/project/"+mode+".toml"))
		launchServices(t, p, services, "cindex-migrate", "cindex")
		p.Expect("SELECT _offset FROM cindex.ious", "10")
	}
}

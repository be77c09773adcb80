package serve_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var chart = []string{deploy + "helm/cindex", "--set=image.repository=indexes,image.tag=1,database.secret=pqs"}

type container struct {
	Args []string
	Env  []struct{ Name, Value string }
}

// environment fills what comes from the database's Secret.
func (c container) environment(p *harness.Project) (env []string) {
	for _, variable := range c.Env {
		if variable.Value == "" {
			variable.Value = p.URL
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	return env
}

type workload struct {
	Template struct {
		Spec struct{ Containers []container }
	}
}

type manifest struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		Workload    workload                `yaml:",inline"`
		JobTemplate struct{ Spec workload } `yaml:"jobTemplate"`
	}
}

// release holds manifests by KIND/NAME.
type release map[string]manifest

func render(t *testing.T, values string) release {
	tool(t, "helm", slices.Concat([]string{"lint", "--strict", values}, chart)...)
	decoder := yaml.NewDecoder(strings.NewReader(tool(t, "helm", slices.Concat([]string{"template", "cindex", values}, chart)...)))
	for rendered := (release{}); ; {
		var m manifest
		err := decoder.Decode(&m)
		if errors.Is(err, io.EOF) {
			return rendered
		}
		must(t, err)
		rendered[m.Kind+"/"+m.Metadata.Name] = m
	}
}

func (r release) command(t *testing.T, p *harness.Project, name string) (args, env []string) {
	t.Helper()
	spec := r[name].Spec
	containers := slices.Concat(spec.Workload.Template.Spec.Containers, spec.JobTemplate.Spec.Template.Spec.Containers)
	if len(containers) != 1 {
		t.Fatalf("%s has %d containers", name, len(containers))
	}
	return containers[0].Args, containers[0].environment(p)
}

func (r release) config() string { return r["ConfigMap/cindex-config"].Data["cindex.toml"] }

func TestDeployChartRuns(t *testing.T) {
	needTools(t)
	t.Parallel()
	for refresh, values := range map[string]string{"Deployment": "--set=serve.noAuth=true", "CronJob": "--values=testdata/deploy/everything.yaml"} {
		t.Run(refresh, func(t *testing.T) {
			p, rendered := newProject(t), render(t, values)
			configure(t, p, "cindex.toml", rendered.config())
			for _, name := range []string{"Job/cindex-migrate", refresh + "/cindex-refresh", "Deployment/cindex-serve"} {
				args, env := rendered.command(t, p, name)
				launch(t, p, args, env)
			}
			p.Expect("SELECT _offset FROM cindex.ious", "10")
		})
	}
}

// The migration comes first, so it must work in a database that no ingester has written to.
func TestDeployChartIngestersReachTheirSources(t *testing.T) {
	needTools(t)
	t.Parallel()
	rendered := render(t, "--values=testdata/deploy/everything.yaml")
	for source, filter := range map[string]string{"ledger": deployedIous, "scan": `from = "scan"` + deployedIous} {
		t.Run(source, func(t *testing.T) {
			p := harness.New(t, harness.NoStore)
			p.WriteFilters(filter)
			p.Compile()
			args, env := rendered.command(t, p, "Job/cindex-migrate")
			launch(t, p, args, env)

			requests := configure(t, p, "cindex.toml", rendered.config())
			args, env = rendered.command(t, p, "Deployment/cindex-ingest-"+source)
			process := start(p, args, env)
			harness.Eventually(t, func() error {
				if requests.Load() == 0 {
					return errors.New("no request has come: " + process.Stderr())
				}
				return nil
			})
			process.Stop(os.Kill)
		})
	}
}

func TestDeployChartRefusesATagThatYAMLWouldRound(t *testing.T) {
	needTools(t)
	t.Parallel()
	helm := exec.Command("helm", "template", chart[0], "--set=image.repository=indexes,database.secret=pqs,serve.noAuth=true", "--values=-")
	helm.Stdin = strings.NewReader("image: {tag: 1.10}")
	if out, err := helm.CombinedOutput(); err == nil || !strings.Contains(string(out), "put image.tag in quotes") {
		t.Errorf("got %v\n%s", err, out)
	}
}

func TestDeployChartRefusesBadValues(t *testing.T) {
	needTools(t)
	t.Parallel()
	for values, want := range map[string]string{
		"serve.noAuth=false":                  "either put [auth]",
		"serve.noAuth=true,config=[auth]":     "either put [auth]",
		"serve.noAuth=true,refresh.kind=Job":  "Deployment or CronJob",
		"serve.noAuth=true,database.secret=":  "set database.secret",
		"serve.noAuth=true,image.repository=": "set image.repository",
		"serve.noAuth=true,params.LIMIT=1":    "put params.LIMIT in quotes",
	} {
		out, err := exec.Command("helm", slices.Concat([]string{"template"}, chart, []string{"--set=" + values})...).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: want %q, got %v\n%s", values, want, err, out)
		}
	}
}

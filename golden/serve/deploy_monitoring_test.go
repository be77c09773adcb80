package serve_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var (
	selector     = regexp.MustCompile(`\b((?:cindex|go|process)_\w+)(?:\{([^}]*)\})?`)
	stateMatcher = regexp.MustCompile(`state=~?"([^"]+)"`)
)

func dashboardQueries(t *testing.T) (panels, variables []string) {
	var dashboard struct {
		Panels     []struct{ Targets []struct{ Expr string } }
		Templating struct{ List []struct{ Query string } }
	}
	must(t, json.Unmarshal([]byte(read(t, deploy+"monitoring/dashboard.json")), &dashboard))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			panels = append(panels, target.Expr)
		}
	}
	for _, variable := range dashboard.Templating.List {
		variables = append(variables, variable.Query)
	}
	return panels, variables
}

// scrape returns the metrics of a server that has a webhook, and an index whose new version is not filled.
func scrape(t *testing.T) string {
	p := newProject(t)
	p.Migrate()
	p.Refresh()
	p.Install(deployedIous + "again = '.payload.owner'\n")
	receiver := harness.NewReceiver(t, func(harness.Posted, http.Header) int { return http.StatusOK })
	p.ConfigureWebhooks(receiver.Subscription("hook", "ious", "beginning", ""))
	process := p.Start("serve", "--listen=127.0.0.1:0")
	process.AwaitOutput("url=http://")
	server := p.ServerAt(regexp.MustCompile(`url=http://(\S+)`).FindStringSubmatch(process.Stderr())[1])
	receiver.Await(1)
	server.Query("ious", "{}")
	return server.Get("/v1/metrics").Body
}

func TestDeployAlertsAndDashboardNameRealMetrics(t *testing.T) {
	t.Parallel()
	metrics := scrape(t)
	panels, variables := dashboardQueries(t)
	for file, text := range map[string]string{
		"alerts.yaml":    read(t, deploy+"monitoring/alerts.yaml"),
		"dashboard.json": strings.Join(slices.Concat(panels, variables), "\n"),
	} {
		selectors := selector.FindAllStringSubmatch(text, -1)
		if len(selectors) == 0 {
			t.Errorf("%s names no metric", file)
		}
		for _, match := range selectors {
			pattern := "(?m)^" + match[1]
			wanted := []string{pattern + "[{ ]"}
			if states := stateMatcher.FindStringSubmatch(match[2]); states != nil {
				for state := range strings.SplitSeq(states[1], "|") {
					wanted = append(wanted, pattern+`\{.*state="`+state+`"`)
				}
			}
			for _, series := range wanted {
				if !regexp.MustCompile(series).MatchString(metrics) {
					t.Errorf("%s uses %s, but no series matches %s", file, match[0], series)
				}
			}
		}
	}
}

func TestDeployAlertsFire(t *testing.T) {
	needTools(t)
	t.Parallel()
	tool(t, "promtool", "check", "rules", deploy+"monitoring/alerts.yaml")
	tool(t, "promtool", "test", "rules", "testdata/deploy/alerts_test.yaml")
}

func TestDeployDashboardQueriesParse(t *testing.T) {
	needTools(t)
	t.Parallel()
	rules := []string{"groups:\n- name: dashboard\n  rules:"}
	panels, _ := dashboardQueries(t)
	for i, query := range panels {
		rules = append(rules, fmt.Sprintf("  - {record: panel%d, expr: %q}", i, strings.ReplaceAll(query, "$__rate_interval", "5m")))
	}
	path := filepath.Join(t.TempDir(), "rules.yaml")
	must(t, os.WriteFile(path, []byte(strings.Join(rules, "\n")), 0o600))
	tool(t, "promtool", "check", "rules", path)
}

package authoring_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestStrictValidationAllowsNoWarning(t *testing.T) {
	p := project(t)
	fails(t, p.TryRun("validate", "filters", "--strict"), "--strict allows none")
	p.WriteFilters(ious)
	expectOutcome(t, p.TryRun("validate", "filters", "--strict"), 0, "ious: ok", "")
	p.WriteFilters(ious + "twice = 'decimal(.payload.amount) + .payload.fee'\n")
	expectOutcome(t, p.TryRun("validate", "filters"), 0, "ious: ok", "warning")
	expectOutcome(t, p.TryRun("validate", "filters", "--strict"), 1, "", "works on its text")
}

func TestStatusCheckWantsEveryIndexLive(t *testing.T) {
	p := project(t)
	check := func(code int, problem string) {
		t.Helper()
		expectOutcome(t, p.TryRun("status", "--check", "--json"), code, `"indexes"`, problem)
	}
	p.Install(ious)
	check(1, "index ious is in state backfilling")
	p.Refresh()
	check(0, "")
	p.Exec("CREATE VIEW cindex.own AS SELECT amount FROM cindex.ious")
	p.Install(strings.Replace(ious, "amount =", "renamed =", 1))
	check(1, "new version in state backfilling")
	fails(t, p.TryRun("refresh"), "blocked")
	check(1, "new version in state blocked")
	p.Exec("DROP VIEW cindex.own")
	p.Refresh()
	check(0, "")

	branch(t, p, iouFilter("other"))
	p.Run("migrate", "--reconcile")
	p.Ingest(iouAt(20, "c2", "2"))
	p.Refresh()
	p.Expect("SELECT state, lag FROM cindex._status WHERE name = 'ious'", "removed|10")
	check(0, "")
	p.Install(strings.Replace(iouFilter("unknown"), "Main:Iou", "Main:Typo", 1))
	p.Refresh()
	check(1, "index unknown is in state waiting")
}

func TestStatusCheckWantsAFollowerToCatchUp(t *testing.T) {
	t.Parallel()
	for problem, change := range map[string]func(*harness.Project){
		"index ious is 10 offsets behind":       func(p *harness.Project) { p.Ingest(iouAt(30, "c3", "3")) },
		"the history of source pqs has changed": func(p *harness.Project) { p.Owner.Exec("SELECT reset_to_offset(10)") },
	} {
		t.Run(problem, func(t *testing.T) {
			p := project(t)
			p.Ingest(iouAt(20, "c2", "2"))
			p.Install(ious)
			p.Refresh()
			change(p)
			expectOutcome(t, p.TryRun("status", "--check"), 1, "live", problem)
			p.Follow(runtime.RefreshOptions{})
			harness.Eventually(t, func() error {
				if out := p.TryRun("status", "--check"); out.Code != 0 {
					return fmt.Errorf("%s", out)
				}
				return nil
			})
		})
	}
}

func TestDoctorCountsRejects(t *testing.T) {
	p := project(t)
	p.Ingest(iouAt(20, "c2", "2"), iouAt(30, "bad", "private"))
	p.Install("on_error = 'skip'\n" + ious)
	p.Refresh()
	finding := func(code int, result, count string) {
		t.Helper()
		out := p.TryRun("doctor")
		want := result + " index ious live; lag 0 offsets, 0 s of ledger time; " + count + " records were rejected"
		if out.Code != code || !strings.Contains(strings.Join(strings.Fields(out.Stdout), " "), want) || strings.Contains(out.Stdout, "private") {
			t.Errorf("want status %d and %q, got %s", code, want, out)
		}
	}
	finding(1, "failure", "1 of 3")
	for i := range int64(8) {
		p.Ingest(iouAt(40+i, fmt.Sprint("more", i), "1"))
	}
	p.Refresh()
	finding(0, "warning", "1 of 11")
}

func TestVerifyPassesOverIndexesThatHaveNoValues(t *testing.T) {
	p := project(t)
	taking := func(name, parameter string) string {
		return iouFilter(name) + "tag = '\"{{" + parameter + "}}\"'\n"
	}
	p.Install(taking("gone", "TAG"))
	branch(t, p, taking("kept", "TAG")+"other = '.offset'\n", taking("unset", "UNSET"))
	p.Run("migrate", "--reconcile")
	p.Params["TAG"] = "x"
	p.Refresh("kept")
	p.Expect("SELECT name, state FROM cindex._status ORDER BY 1", "gone|removed", "kept|live", "unset|needs_parameters")
	if out := p.Run("verify").Stdout; !strings.Contains(out, "kept: 1 matching") || strings.Count(out, "it has read nothing yet") != 2 {
		t.Error(out)
	}
}

package main

import (
	"cmp"
	"context"
	"os"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func auditCommand() *cli.Command {
	return &cli.Command{
		Name:        "audit",
		Usage:       "show grants, revocations and refused requests",
		Description: describe("Prints the audit log, newest first.", "cindex audit --limit 20"),
		Flags: []cli.Flag{
			switchFlag("json", "print JSON"),
			countFlag("limit", "print at most `N` entries", "100"),
			countFlag("before", "print only entries older than `ID`", "the newest"),
		},
		Action: onDatabase(runAudit),
	}
}

func runAudit(ctx context.Context, in *invocation, database *runtime.Database) error {
	entries, err := database.Audit(ctx, int64(in.line.Int("before")), cmp.Or(in.line.Int("limit"), 100))
	if err != nil {
		return err
	}
	if in.line.Bool("json") {
		return report.JSON(os.Stdout, map[string][]runtime.AuditEntry{"entries": entries})
	}
	rows := [][]string{{"ID", "AT", "ACTOR", "ACTION", "TARGET", "DETAIL"}}
	for _, e := range entries {
		rows = append(rows, []string{strconv.FormatInt(e.ID, 10), e.At.Format(time.RFC3339), cmp.Or(e.Actor, "-"), e.Action, e.Target, e.Detail})
	}
	return report.Table(os.Stdout, rows)
}

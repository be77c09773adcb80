package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "recompute indexes from PQS and show the rows that differ",
		ArgsUsage: "[NAME…]",
		Description: describe("Recomputes the named indexes, or all of them, with gojq, and exits with 1 if a row differs.\n"+
			"It writes nothing, and may run beside a refresh.",
			"cindex verify", "cindex verify holdings --json"),
		Flags:  []cli.Flag{switchFlag("json", "print JSON"), countFlag("limit", "list up to `N` differences for each index", "20")},
		Action: onIndexes(runVerify),
	}
}

func runVerify(ctx context.Context, in *invocation, database *runtime.Database) error {
	result, err := database.Verify(ctx, in.names, in.line.Int("limit"))
	if err != nil {
		return err
	}
	if in.line.Bool("json") {
		err = report.JSON(os.Stdout, result)
	} else {
		err = report.Table(os.Stdout, verificationLines(result))
	}
	if err == nil && !result.OK() {
		return errors.New("some rows are not as they should be; `cindex refresh` follows a reset or a redaction, and `cindex rebuild NAME` fills an index afresh")
	}
	return err
}

func verificationLines(result runtime.Verification) (lines [][]string) {
	say := func(format string, args ...any) { lines = append(lines, []string{fmt.Sprintf(format, args...)}) }
	for _, x := range result.Indexes {
		say("%s: %d matching, %d missing, %d extra, %d changed, %d not checkable", x.Name, x.Matching, x.Missing, x.Extra, x.Changed, x.NotCheckable)
		if x.Note != "" {
			say("  %s", x.Note)
		}
		for _, d := range x.Differences {
			say("  %s %s", d.Kind, d.Subject())
			for _, column := range d.Columns {
				say("    %s: stored %s, expected %s", column.Name, column.Stored, column.Expected)
			}
		}
		if more := x.Differing() - int64(len(x.Differences)); more > 0 {
			say("  and %d more; --limit lists them", more)
		}
	}
	return lines
}

package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/project"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

// defaultSpan is how many offsets after its start a run stops.
const defaultSpan int64 = 1000

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "print a filter's documents as JSON lines",
		ArgsUsage: "FILTER",
		Description: describe("Evaluates one filter over a range of offsets. It only reads PQS, and needs no migration.",
			"cindex run filters/holdings.toml", "cindex run filters/holdings.toml --from 114984 --to +5000"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "from", Usage: "start at `OFFSET`", DefaultText: "the oldest"},
			&cli.StringFlag{Name: "to", Usage: "stop at `OFFSET`, or +N offsets after the start", DefaultText: "+1000, or the latest with --cursor"},
			&cli.StringFlag{Name: "cursor", Usage: "resume after the run that logged `TOKEN`"},
			switchFlag("no-predicate", "send every record to jq, with no where in SQL"),
		},
		Action: piped(runRun),
	}
}

func runRun(ctx context.Context, in *invocation) error {
	offsets, err := runRange(in.line)
	if err != nil {
		return err
	}
	filter, err := in.onlyFilter()
	if err != nil {
		return err
	}
	// A part of a live set is no answer.
	if !in.line.IsSet("to") && !in.line.IsSet("cursor") && filter.Source != grammar.SourceActive {
		offsets.Span = new(defaultSpan)
	}
	where := &filter.Where
	if in.line.Bool("no-predicate") {
		where = nil
	}
	return in.withRecords(ctx, filter.From, func(records *runtime.Records) error {
		in.warn(project.UnseenPaths(ctx, records, filter, offsets))
		result, err := records.Run(ctx, os.Stdout, runtime.RunOptions{Filter: filter, Query: project.Query(filter.Source, filter.Fields(), where), Range: offsets})
		if err != nil {
			return project.Locate(filter, err)
		}
		in.log.Info("run complete", "documents", result.Documents, "dropped", result.Dropped)
		if result.Cursor != "" {
			in.log.Info("resume from this cursor", "cursor", result.Cursor)
		}
		return nil
	})
}

func runRange(c *cli.Context) (offsets runtime.Range, err error) {
	to, relative := strings.CutPrefix(c.String("to"), "+")
	offsets = runtime.Range{From: parseOffset(c.String("from")), To: parseOffset(to), Cursor: c.String("cursor")}
	resumes := c.IsSet("cursor")
	switch {
	case c.IsSet("from") && offsets.From == nil:
		err = cmdline.Misuse(c, "--from must be an offset, such as 114984")
	case c.IsSet("to") && offsets.To == nil:
		err = cmdline.Misuse(c, "--to must be an offset, such as 115218, or +N")
	case resumes && offsets.Cursor == "":
		err = cmdline.Misuse(c, "--cursor is empty")
	case resumes && offsets.From != nil:
		err = cmdline.Misuse(c, "--cursor and --from both say where to start: pass one")
	case resumes && relative:
		err = cmdline.Misuse(c, "--to +N does not work with --cursor: pass --to OFFSET")
	case relative:
		offsets.To, offsets.Span = nil, offsets.To
	case backwards(offsets):
		err = cmdline.Misuse(c, "--to is before --from")
	}
	return offsets, err
}

// parseOffset returns nil unless text is decimal digits within Int64.
func parseOffset(text string) *int64 {
	offset, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return nil
	}
	return new(int64(offset))
}

func backwards(r runtime.Range) bool { return r.From != nil && r.To != nil && *r.To < *r.From }

// piped adapts a command that ends quietly when its reader has had enough, as `head` does.
func piped(run func(context.Context, *invocation) error) cli.ActionFunc {
	return stoppable(func(ctx context.Context, in *invocation) error {
		signal.Ignore(syscall.SIGPIPE)
		if term.IsTerminal(int(os.Stdout.Fd())) && in.line.String("output") == "" {
			ctx = runtime.Watched(ctx, func(runtime.Progress) {}) // A bar would run into the rows.
		}
		if err := run(ctx, in); !closedPipe(err) {
			return err
		}
		return nil
	})
}

// closedPipe tells a closed stdout from a broken connection to PostgreSQL, which has the same errno.
func closedPipe(err error) bool {
	_, file := errors.AsType[*os.PathError](err)
	return file && errors.Is(err, syscall.EPIPE)
}

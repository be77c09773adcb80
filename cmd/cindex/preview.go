package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/project"
	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

const sourceChoices = "lifecycle or exercises, or active, creates, archives or transactions"

func previewCommand() *cli.Command {
	return &cli.Command{
		Name:  "preview",
		Usage: "print PQS's records as JSON lines",
		Description: describe("Shows records as a filter's expressions see them. It only reads PQS, and needs no migration.",
			`cindex preview --source lifecycle --where '.template_fqn == "splice-amulet:Splice.Amulet:Amulet"'`,
			"cindex preview --source exercises --range 100:200 --limit 0 --save my.toml"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "source", Usage: "read `SOURCE`: " + sourceChoices, Value: string(grammar.SourceLifecycle)},
			switchFlag("scan", `read the Scan store, as from = "scan" does`),
			&cli.StringFlag{Name: "where", Usage: "keep the records that match `EXPRESSION`", Value: "true"},
			countFlag("filter-version", "read --where as version `N` of the filter format", "1, or 2 if the expression or the source needs that"),
			&cli.Int64Flag{Name: "limit", Usage: "stop after `N` records; 0 is no limit", Value: 10, Base: 10},
			&cli.StringFlag{Name: "range", Usage: "read the offsets `S:E`, from S on, or up to :E", DefaultText: "all"},
			&cli.StringFlag{Name: "save", Usage: "start a new filter `FILE` with this source and where", TakesFile: true},
		},
		Action: piped(runPreview),
	}
}

func runPreview(ctx context.Context, in *invocation) error {
	source, path := grammar.Source(in.line.String("source")), in.line.String("save")
	options, err := previewOptions(in.line, source)
	if err != nil {
		return err
	}
	draft, err := newDraft(source, in.line.String("where"), in.line.Int("filter-version"))
	if err != nil {
		return err
	}
	bound, err := in.bind(draft)
	if err != nil {
		return err
	}
	options.Source, options.Where = source, bound.Where
	fields := grammar.Fields(source)
	if draft.Version > 1 {
		fields = grammar.AllFields(source)
	}
	if in.line.Bool("scan") {
		draft.From, draft.Version = grammar.FromScan, 2
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and --save never overwrites: choose another name", path)
	}
	options.Query = project.Query(source, fields, &options.Where)
	in.warn(compiler.Records(source, fields, &options.Where).Warnings)
	var shown int64
	err = in.withRecords(ctx, draft.From, func(records *runtime.Records) (err error) {
		in.warn(project.UnseenPaths(ctx, records, bound, options.Range))
		shown, err = records.Preview(ctx, os.Stdout, options)
		return err
	})
	if err != nil && !closedPipe(err) {
		return err
	}
	in.log.Info("preview complete", "records", shown)
	if path == "" {
		return nil
	}
	if err := saveDraft(path, draft); err != nil {
		return fmt.Errorf("saving the filter: %w", err)
	}
	in.log.Info("saved a filter; add columns under [select]", "path", path)
	return nil
}

func previewOptions(c *cli.Context, source grammar.Source) (options runtime.PreviewOptions, err error) {
	from, to, _ := strings.Cut(c.String("range"), ":")
	offsets := runtime.Range{From: parseOffset(from), To: parseOffset(to)}
	options = runtime.PreviewOptions{Range: offsets, Limit: c.Int64("limit")}
	switch {
	case firstVersions[source] == 0:
		err = cmdline.Misuse(c, "--source must be %s", sourceChoices)
	case c.IsSet("filter-version") && c.Int("filter-version") != firstVersions[source] && c.Int("filter-version") != 2:
		err = cmdline.Misuse(c, "--filter-version must be 2, or 1 for lifecycle and exercises")
	case options.Limit < 0:
		err = cmdline.Misuse(c, "--limit must be 0 or more")
	case (from != "" && offsets.From == nil) || (to != "" && offsets.To == nil):
		err = cmdline.Misuse(c, "--range must be S:E, S or :E, where S and E are offsets")
	case backwards(offsets):
		err = cmdline.Misuse(c, "--range ends before it starts")
	case c.IsSet("save") && c.String("save") == "":
		err = cmdline.Misuse(c, "--save needs a file name")
	}
	return options, err
}

package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "write every row of an index, a rollup or a view as CSV or JSON lines",
		ArgsUsage: "NAME",
		Description: describe("Writes the rows of one snapshot. If it fails, it exits with 1, and leaves no --output file.",
			"cindex export holdings --format csv --output holdings.csv", `cindex export holdings --filter '{"_live": true}' --as-of 2026-11-30T23:59:59Z`),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "format", Usage: "write `FORMAT`: csv or ndjson", DefaultText: "csv for a file named *.csv, or else ndjson"},
			&cli.StringFlag{Name: "filter", Usage: "keep the rows that match `JSON`, as in a query"},
			&cli.StringFlag{Name: "as-of", Usage: "read the rows as they stood at `WHEN`: an offset, or a time with its zone"},
			&cli.StringFlag{Name: "query", Usage: "take any other keys of a query, such as sort, fields or totals, from `JSON`"},
			&cli.StringFlag{Name: "output", Usage: "write to `FILE`, which appears only when it is whole", DefaultText: "standard output", TakesFile: true},
		},
		Action: piped(ofIndexes(runExport)),
	}
}

func exportRequest(c *cli.Context) (runtime.Request, error) {
	request, err := runtime.ParseRequest([]byte(c.String("query")))
	if err != nil {
		return request, cmdline.Misuse(c, "--query: %v", err)
	}
	if c.IsSet("filter") {
		if request.Filter != nil {
			return request, cmdline.Misuse(c, "give the filter once: with --filter, or in --query")
		} else if request.Filter, err = runtime.ParseFilter([]byte(c.String("filter"))); err != nil {
			return request, cmdline.Misuse(c, "--filter: %v", err)
		}
	}
	if c.IsSet("as-of") {
		request.AsOf, request.AsOfTime = nil, nil
		if err := request.SetAsOf(c.String("as-of")); err != nil {
			return request, cmdline.Misuse(c, "%v", err)
		}
	}
	return request, nil
}

func runExport(ctx context.Context, in *invocation) error {
	path, format := in.line.String("output"), runtime.NDJSON
	switch name := in.line.String("format"); {
	case name == "csv" || name == "" && strings.EqualFold(filepath.Ext(path), ".csv"):
		format = runtime.CSV
	case name != "" && name != "ndjson":
		return cmdline.Misuse(in.line, "--format must be csv or ndjson")
	}
	request, err := exportRequest(in.line)
	if err != nil {
		return err
	}
	return in.withDatabase(ctx, func(database *runtime.Database) error {
		export, err := database.Export(ctx, in.names[0], request)
		if err != nil {
			return err
		}
		defer export.Close(ctx)
		err = writeWhole(path, func(out io.Writer) error { return export.Write(ctx, out, format) })
		if err == nil {
			in.log.Info("exported", "rows", *export.Count, "offset", report.Number(cmp.Or(export.AsOf, export.Offset)), "history_from", report.Number(export.HistoryFrom), "rejected", export.Rejected)
		}
		return err
	})
}

// writeWhole writes to standard output, or to a file that takes its name only once nothing has failed.
func writeWhole(path string, write func(io.Writer) error) error {
	if path == "" {
		return write(os.Stdout)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

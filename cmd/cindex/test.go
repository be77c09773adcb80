package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/trial"
	"github.com/cindex-project/cindex/grammar"
)

func testCommand() *cli.Command {
	return &cli.Command{
		Name:      "test",
		Usage:     "run a filter on records from a file",
		ArgsUsage: "FILTER RECORDS [EXPECTED]",
		Description: describe("Prints the documents, or compares them with the expected ones. It needs no database.\n"+
			"RECORDS is what `cindex preview` prints, and - is standard input.",
			"cindex test filters/holdings.toml tests/holdings.records.jsonl",
			"cindex test filters/holdings.toml tests/holdings.records.jsonl --expect tests/holdings.expected.jsonl"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "expect", Usage: "compare the documents with those in `FILE`", TakesFile: true},
			switchFlag("update", "write the documents to the expected file instead"),
		},
		Before: checkTestFlags,
		Action: action(runTest),
	}
}

func expectedPath(c *cli.Context) string { return cmp.Or(c.String("expect"), c.Args().Get(2)) }

func checkTestFlags(c *cli.Context) error {
	switch expected := expectedPath(c); {
	case c.IsSet("expect") && c.NArg() > 2:
		return cmdline.Misuse(c, "name the expected file once: with --expect, or as the third argument")
	case expected == "" && (c.IsSet("expect") || c.NArg() > 2), expected == "-":
		return cmdline.Misuse(c, "the expected documents must be in a file")
	case c.Bool("update") && expected == "":
		return cmdline.Misuse(c, "--update needs --expect FILE")
	case sameFile(expected, c.Args().Get(0)), sameFile(expected, c.Args().Get(1)):
		return cmdline.Misuse(c, "the expected file cannot be the filter or the records")
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func runTest(in *invocation) error {
	filter, err := in.filterUnderTest()
	if err != nil {
		return err
	}
	records, err := readObjects(in.line.Args().Get(1))
	if err != nil {
		return err
	}
	result, halt := trial.Run(filter, records)
	for _, skipped := range result.Skipped {
		in.notify(slog.LevelWarn, "skipped "+skipped.Error())
	}
	if halt == nil {
		in.notify(slog.LevelInfo, fmt.Sprintf("records: %d, documents: %d, skipped: %d", len(records), len(result.Documents), len(result.Skipped)))
	}
	switch expected := expectedPath(in.line); {
	case expected == "":
		_, err = os.Stdout.Write(result.Lines)
		return errors.Join(halt, err)
	case halt != nil:
		return halt
	case in.line.Bool("update"):
		return updateExpected(expected, result)
	default:
		return compareExpected(expected, result)
	}
}

func (in *invocation) filterUnderTest() (*grammar.Filter, error) {
	path := in.line.Args().First()
	filters, err := grammar.Load(path)
	if err != nil {
		return nil, err
	}
	if len(filters) != 1 {
		return nil, cmdline.Misuse(in.line, "%s holds %d filters: name one file", path, len(filters))
	}
	if filters[0].View != nil {
		return nil, fmt.Errorf("%s is a view, and test takes a filter of records: install it, and query cindex.%s", path, filters[0].Name)
	}
	for _, warning := range filters[0].Warnings {
		in.notify(slog.LevelWarn, warning.String())
	}
	return in.bind(filters[0])
}

func readObjects(path string) ([]trial.Object, error) {
	if path == "-" {
		return trial.ReadObjects(os.Stdin, "stdin")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return trial.ReadObjects(file, path)
}

func updateExpected(path string, result trial.Result) error {
	if err := os.WriteFile(path, result.Lines, 0o644); err != nil {
		return err
	}
	fmt.Printf("%s: updated\n", path)
	return nil
}

func compareExpected(path string, result trial.Result) error {
	want, err := readObjects(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; --update writes it", err)
	} else if err != nil {
		return err
	}
	differences := trial.Differences(want, result.Documents)
	if len(differences) == 0 {
		fmt.Printf("%s: ok\n", path)
		return nil
	}
	fmt.Println(strings.Join(differences, "\n"))
	return fmt.Errorf("the documents (+) differ from %s (-); if they are right, --update writes them there", path)
}

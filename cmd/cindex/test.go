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
	"github.com/cindex-project/cindex/cmd/internal/project"
	"github.com/cindex-project/cindex/cmd/internal/trial"
)

func testCommand() *cli.Command {
	return &cli.Command{
		Name:      "test",
		Usage:     "run filters on a ledger or on records, and compare their rows with the expected ones",
		ArgsUsage: "[FILTERS] [RECORDS] [EXPECTED]",
		Description: describe("With --ledger, takes that file through every index, rollup and view in a private PostgreSQL, and compares each with NAME.jsonl in a folder.\n"+
			"With RECORDS, which is what `cindex preview` prints or - for standard input, runs one filter with no database.",
			"cindex test --ledger tests/ledger.jsonl --expect tests/expected --update",
			"cindex test holdings tests/holdings.records.jsonl --expect tests/holdings.expected.jsonl"),
		Flags: []cli.Flag{
			ledgerFlag(),
			&cli.StringFlag{Name: "expect", Usage: "compare the rows with those in `PATH`: a folder for a ledger, or a file for records", TakesFile: true},
			switchFlag("update", "write the rows there instead"),
			typesFlag(),
		},
		Before: checkTestFlags,
		Action: func(c *cli.Context) error {
			if c.IsSet("ledger") {
				return sandboxed(runLedgerTest)(c)
			}
			return action(runTest)(c)
		},
	}
}

func expectedPath(c *cli.Context) string { return cmp.Or(c.String("expect"), c.Args().Get(2)) }

func checkTestFlags(c *cli.Context) error {
	switch expected := expectedPath(c); {
	case c.IsSet("ledger") && (c.NArg() > 1 || c.String("expect") == ""):
		return cmdline.Misuse(c, "--ledger needs --expect FOLDER, and takes no RECORDS")
	case c.IsSet("ledger"):
	case c.NArg() < 2:
		return cmdline.Misuse(c, "missing RECORDS, or --ledger FILE")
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
	filter, err := in.onlyFilter()
	if err != nil {
		return err
	}
	records, err := readObjects(in.line.Args().Get(1))
	if err != nil {
		return err
	}
	result, halt := trial.Run(filter, records)
	halt = project.Locate(filter, halt)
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
	default:
		return in.checkExpected(expected, result)
	}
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

func (in *invocation) checkExpected(path string, result trial.Result) error {
	if !in.line.Bool("update") {
		return compareExpected(path, result)
	}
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
	differences := result.Differences(want)
	if len(differences) == 0 {
		fmt.Printf("%s: ok\n", path)
		return nil
	}
	fmt.Println(strings.Join(differences, "\n"))
	return fmt.Errorf("the documents (+) differ from %s (-); if they are right, --update writes them there", path)
}

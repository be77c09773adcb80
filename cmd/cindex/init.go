package main

import (
	"cmp"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/cmd/internal/scaffold"
	"github.com/cindex-project/cindex/cmd/internal/spelling"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "start a project, or add example filters to one",
		ArgsUsage: "[FOLDER]",
		Description: describe("Writes a configuration, ready filters and a test. It never overwrites a file.",
			"cindex init my-indexes", "cindex init --list", "cindex init --example reward_coupons --example cc_transfers"),
		Flags: []cli.Flag{
			switchFlag("list", "show the examples and the question that each answers, and write nothing"),
			&cli.StringSliceFlag{Name: "example", Usage: "install the example `NAME`; may be repeated"},
			switchFlag("all", "install every example"),
			switchFlag("ledger-wide", "install the filters behind GraphQL's activeContracts and the other ledger-wide queries"),
			switchFlag("scan", "install the filters for the network's public data: transfers, rounds, validators and governance"),
		},
		Action: action(runInit),
	}
}

func runInit(in *invocation) error {
	examples, err := scaffold.Examples()
	if err != nil {
		return err
	}
	var known []string
	rows := [][]string{{"EXAMPLE", "QUESTION"}}
	for _, example := range examples {
		known, rows = append(known, example.Name), append(rows, []string{example.Name, example.Question})
	}
	if in.line.Bool("list") {
		return report.Table(os.Stdout, rows)
	}
	names := in.line.StringSlice("example")
	for _, name := range names {
		if !slices.Contains(known, name) {
			return cmdline.Misuse(in.line, "--list shows no example %q%s", name, spelling.Hint(name, known))
		}
	}
	if in.line.Bool("all") {
		names = known
	}
	sets := scaffold.Sets{LedgerWide: in.line.Bool("ledger-wide"), Scan: in.line.Bool("scan")}
	return scaffold.Write(cmp.Or(in.line.Args().First(), "."), names, sets, os.Stdout)
}

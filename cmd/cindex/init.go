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
	"github.com/cindex-project/cindex/examples"
)

// exampleSets are installed whole, each by its flag.
var exampleSets = []struct {
	set         examples.Set
	flag, usage string
}{
	{examples.Tokens, "tokens", "install the statements: each party's token history, balances, pending transfers and deposits"},
	{examples.OrderBook, "order-book", "install orders, fills and candles for the synthetic exchange, as an example of SQL views"},
	{examples.LedgerWide, "ledger-wide", "install the filters behind GraphQL's activeContracts and the other ledger-wide queries"},
	{examples.Network, "scan", "install the filters for the network's public data: transfers, rounds, validators and governance"},
}

func initCommand() *cli.Command {
	command := &cli.Command{
		Name:      "init",
		Usage:     "start a project, or add example filters to one",
		ArgsUsage: "[FOLDER]",
		Description: describe("Writes a configuration, ready filters and a test. It never overwrites a file.",
			"cindex init my-indexes", "cindex init --list", "cindex init --example reward_coupons --example fees_burned", "cindex init --tokens"),
		Flags: []cli.Flag{
			switchFlag("list", "show the examples and the question that each answers, and write nothing"),
			&cli.StringSliceFlag{Name: "example", Usage: "install the example `NAME`; may be repeated"},
			switchFlag("all", "install every example"),
		},
		Action: action(runInit),
	}
	for _, s := range exampleSets {
		command.Flags = append(command.Flags, switchFlag(s.flag, s.usage))
	}
	return command
}

func runInit(in *invocation) error {
	ready, err := scaffold.Examples()
	if err != nil {
		return err
	}
	var known []string
	rows := [][]string{{"EXAMPLE", "QUESTION"}}
	for _, example := range ready {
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
	var sets []examples.Set
	for _, s := range exampleSets {
		if in.line.Bool(s.flag) {
			sets = append(sets, s.set)
		}
	}
	return scaffold.Write(cmp.Or(in.line.Args().First(), "."), names, sets, os.Stdout)
}

package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name:      "record",
		Usage:     "write a range of PQS as a ledger file",
		ArgsUsage: "FILE",
		Description: describe("Writes the transactions of the range, after the creates of the earlier contracts that they use. It only reads PQS.\n"+
			"The file holds real payloads and party ids.",
			"cindex record tests/ledger.jsonl --from 114984 --to +200"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "from", Usage: "start at `OFFSET`", DefaultText: "the oldest"},
			&cli.StringFlag{Name: "to", Usage: "stop at `OFFSET`, or +N offsets after the start", DefaultText: "the latest"},
		},
		Action: stoppable(runRecord),
	}
}

func runRecord(ctx context.Context, in *invocation) error {
	offsets, err := runRange(in.line)
	if err != nil {
		return err
	}
	return in.withRecords(ctx, grammar.FromPQS, func(records *runtime.Records) error {
		var written int64
		path := in.line.Args().First()
		err := writeWhole(path, func(out io.Writer) (err error) {
			written, err = records.Record(ctx, out, offsets)
			return err
		})
		if err == nil {
			fmt.Printf("%s: recorded %d lines\n", path, written)
		}
		return err
	})
}

package main

import (
	"bufio"
	"cmp"
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/runtime"
)

func eventsCommand() *cli.Command {
	return &cli.Command{
		Name:        "events",
		Usage:       "print the history of events",
		Description: describe("Prints one JSON envelope a line, in ledger order.", "cindex events --subscription holdings --from 100 --to 200"),
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "subscription", Usage: "read the subscription `NAME`; may be repeated"},
			&cli.StringSliceFlag{Name: "index", Usage: "read the index `NAME`; may be repeated"},
			&cli.StringSliceFlag{Name: "kind", Usage: "print only `KIND`: created, exercised, archived, upserted or deleted; may be repeated"},
			&cli.StringSliceFlag{Name: "party", Usage: "print only what `PARTY` may see; may be repeated"},
			&cli.Int64Flag{Name: "from", Usage: "begin at `OFFSET`", DefaultText: "the first"},
			&cli.Int64Flag{Name: "to", Usage: "end with `OFFSET`", DefaultText: "the last"},
			&cli.StringFlag{Name: "after", Usage: "begin after the event or cursor `ID`"},
			countFlag("limit", "print at most `N` events", "all"),
		},
		Action: onDatabase(runEvents),
	}
}

func runEvents(ctx context.Context, in *invocation, database *runtime.Database) error {
	line := in.line
	events, err := database.Feed(ctx, in.config.SubscriptionOptions(), in.config.ParticipantID)
	if err != nil {
		return err
	}
	selection := runtime.EventSelection{
		Subscriptions: line.StringSlice("subscription"), Indexes: line.StringSlice("index"), Kinds: runtime.EventKinds(line.StringSlice("kind")),
	}
	if line.IsSet("party") {
		selection.Parties = line.StringSlice("party")
	}
	if line.IsSet("from") {
		selection.From = new(line.Int64("from"))
	}
	if line.IsSet("to") {
		selection.To = new(line.Int64("to"))
	}
	out := bufio.NewWriter(os.Stdout)
	err = events.Each(ctx, runtime.Everything(), selection, line.String("after"), line.Int("limit"), func(event runtime.Event) error {
		_, err := out.Write(append(event.JSON(), '\n'))
		return err
	})
	return cmp.Or(err, out.Flush())
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func deliveriesCommand() *cli.Command {
	const example = "cindex deliveries list --state dead"
	return &cli.Command{
		Name:        "deliveries",
		Usage:       "inspect, retry and discard webhook deliveries",
		Description: describe("`cindex serve` does the sending.", example),
		Subcommands: []*cli.Command{{
			Name: "status", Usage: "show how each webhook stands",
			Description: describe("Prints each one's state, queue and lag, and why any is stuck.", "cindex deliveries status"),
			Flags:       []cli.Flag{switchFlag("json", "print JSON")},
			Action:      onDatabase(showWebhooks),
		}, {
			Name: "list", Usage: "list deliveries, newest first",
			Description: describe("With --json it prints every attempt.", example),
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "subscription", Usage: "only those of the subscription `NAME`"},
				&cli.StringFlag{Name: "state", Usage: "`STATE` is pending, delivered, dead or withdrawn"},
				countFlag("limit", "print at most `N` deliveries", "100"),
				countFlag("before", "print only deliveries older than `ID`", "the newest"),
				switchFlag("json", "print JSON"),
			},
			Action: onDatabase(listDeliveries),
		}, {
			Name: "retry", Usage: "send a failed delivery again", ArgsUsage: "ID",
			Description: describe("A dead letter gets a fresh set of attempts.", "cindex deliveries retry 1042"),
			Action:      onDatabase(retryDelivery),
		}, {
			Name: "give-up", Usage: "make a pending delivery a dead letter", ArgsUsage: "ID",
			Description: describe("The deliveries that wait behind it go on. It can still be retried.", "cindex deliveries give-up 1042"),
			Action:      onDatabase(giveUpDelivery),
		}, {
			Name: "discard", Usage: "delete dead letters", ArgsUsage: "[ID…]",
			Description: describe("Each goes in the audit log. Its event stays in the feed, and can be replayed.",
				"cindex deliveries discard 1042 1043", "cindex deliveries discard --subscription holdings"),
			Flags:  []cli.Flag{&cli.StringFlag{Name: "subscription", Usage: "all those of the subscription `NAME`"}},
			Action: onDatabase(discardDeliveries),
		}, {
			Name: "replay", Usage: "send a range of events to a webhook again", ArgsUsage: "SUBSCRIPTION",
			Description: describe("The events keep their ids.", "cindex deliveries replay holdings --from 100 --to 200"),
			Flags: []cli.Flag{
				&cli.Int64Flag{Name: "from", Usage: "begin at `OFFSET`; required", DefaultText: "none"},
				&cli.Int64Flag{Name: "to", Usage: "end with `OFFSET`; required", DefaultText: "none"},
			},
			Action: onDatabase(replayToWebhook),
		}, {
			Name: "enable", Usage: "resume a webhook that answered 410 or 429", ArgsUsage: "SUBSCRIPTION",
			Description: describe("It goes on where it stopped.", "cindex deliveries enable holdings"),
			Action:      changeNamed("enabled", (*runtime.Database).EnableWebhook),
		}},
	}
}

func (in *invocation) deliveryIDs() (ids []int64, err error) {
	for _, text := range in.line.Args().Slice() {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, cmdline.Misuse(in.line, "ID is a number, as `cindex deliveries list` shows it")
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func retryDelivery(ctx context.Context, in *invocation, database *runtime.Database) error {
	ids, err := in.deliveryIDs()
	if err != nil {
		return err
	}
	if err := database.RetryDelivery(ctx, ids[0]); err != nil {
		return err
	}
	fmt.Printf("%d: queued\n", ids[0])
	return nil
}

func giveUpDelivery(ctx context.Context, in *invocation, database *runtime.Database) error {
	ids, err := in.deliveryIDs()
	if err != nil {
		return err
	}
	if err := database.GiveUpDelivery(ctx, ids[0]); err != nil {
		return err
	}
	fmt.Printf("%d: dead letter\n", ids[0])
	return nil
}

func discardDeliveries(ctx context.Context, in *invocation, database *runtime.Database) error {
	var discarded int
	ids, err := in.deliveryIDs()
	switch subscription := in.line.String("subscription"); {
	case err != nil:
		return err
	case (len(ids) == 0) == (subscription == ""):
		return cmdline.Misuse(in.line, "give either the ids of dead letters or --subscription")
	case subscription == "":
		discarded, err = database.DiscardDeliveries(ctx, ids...)
	default:
		discarded, err = database.DiscardDeadLetters(ctx, subscription)
	}
	if err == nil {
		fmt.Printf("dead letters discarded: %d\n", discarded)
	}
	return err
}

func replayToWebhook(ctx context.Context, in *invocation, database *runtime.Database) error {
	name, from, to := in.line.Args().First(), in.line.Int64("from"), in.line.Int64("to")
	if !in.line.IsSet("from") || !in.line.IsSet("to") || from < 0 || from > to {
		return cmdline.Misuse(in.line, "give a range of offsets with --from and --to")
	}
	events, err := database.Feed(ctx, in.config.SubscriptionOptions(), "")
	if err != nil {
		return err
	}
	queued, err := database.ReplayToWebhook(ctx, events, runtime.ReplayRange{Subscription: name, From: from, Through: to})
	if err != nil {
		return err
	}
	fmt.Printf("%s: queued %d events\n", name, queued)
	return nil
}

func showWebhooks(ctx context.Context, in *invocation, database *runtime.Database) error {
	webhooks, err := database.Webhooks(ctx)
	if err != nil {
		return err
	}
	if in.line.Bool("json") {
		return report.JSON(os.Stdout, map[string][]runtime.WebhookStatus{"webhooks": webhooks})
	}
	_, err = fmt.Print(report.Webhooks(webhooks))
	return err
}

func listDeliveries(ctx context.Context, in *invocation, database *runtime.Database) error {
	deliveries, err := database.Deliveries(ctx, runtime.DeliverySelection{
		Subscription: in.line.String("subscription"), State: in.line.String("state"),
		Before: int64(in.line.Int("before")), Limit: cmp.Or(in.line.Int("limit"), 100),
	})
	if err != nil {
		return err
	}
	if in.line.Bool("json") {
		return report.JSON(os.Stdout, map[string][]runtime.Delivery{"deliveries": deliveries})
	}
	rows := [][]string{{"ID", "SUBSCRIPTION", "KIND", "OFFSET", "STATE", "ATTEMPTS", "LAST ANSWER"}}
	for _, d := range deliveries {
		last := "-"
		if len(d.Attempts) > 0 {
			last = d.Attempts[len(d.Attempts)-1].String()
		}
		rows = append(rows, []string{fmt.Sprint(d.ID), d.Subscription, d.Kind, fmt.Sprint(d.Offset), d.State, fmt.Sprint(len(d.Attempts)), last})
	}
	return report.Table(os.Stdout, rows)
}

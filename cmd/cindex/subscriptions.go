package main

import (
	"cmp"
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func subscriptionsCommand() *cli.Command {
	return &cli.Command{
		Name:        "subscriptions",
		Usage:       "check and list the configured subscriptions",
		Description: describe("Fails if the installed indexes cannot serve one of them.", "cindex subscriptions", "cindex subscriptions --store"),
		Flags: []cli.Flag{
			switchFlag("json", "print JSON"),
			switchFlag("store", "store them as serve does, and end every other, even if none is configured"),
		},
		Action: onDatabase(runSubscriptions),
	}
}

// printedSubscription is a row of the table, as --json prints it.
type printedSubscription struct {
	Name          string   `json:"name"`
	Revision      int      `json:"revision"`
	Indexes       []string `json:"indexes"`
	Parties       []string `json:"parties"`
	WebhookOrigin string   `json:"webhook_origin,omitempty"`
}

func runSubscriptions(ctx context.Context, in *invocation, database *runtime.Database) error {
	all, err := database.Subscriptions(ctx, in.config.SubscriptionOptions(), in.line.Bool("store"))
	if err != nil {
		return err
	}
	if in.line.Bool("json") {
		printed := []printedSubscription{}
		for _, s := range all {
			printed = append(printed, printedSubscription{s.Name, s.Revision, s.Indexes, s.Parties, s.WebhookOrigin})
		}
		return report.JSON(os.Stdout, map[string][]printedSubscription{"subscriptions": printed})
	}
	rows := [][]string{{"NAME", "REVISION", "INDEXES", "PARTIES", "WEBHOOK"}}
	for _, s := range all {
		parties := cmp.Or(strings.Join(s.Parties, ","), "all")
		rows = append(rows, []string{s.Name, strconv.Itoa(s.Revision), strings.Join(s.Indexes, ","), parties, cmp.Or(s.WebhookOrigin, "-")})
	}
	return report.Table(os.Stdout, rows)
}

package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/runtime"
)

func dropCommand() *cli.Command {
	return &cli.Command{
		Name:      "drop",
		Usage:     "delete an index whose filter was removed, or an index's old versions",
		ArgsUsage: "NAME",
		Description: describe("Deletes rows for good, including those that PQS has pruned. It refuses an index that still has a filter.",
			"cindex drop holdings", "cindex drop transfers --retired"),
		Flags:  []cli.Flag{switchFlag("retired", "delete only the versions that no longer serve, of any index")},
		Action: onIndexes(runDrop),
	}
}

func runDrop(ctx context.Context, in *invocation, database *runtime.Database) error {
	name, options := in.names[0], runtime.DropOptions{Retired: in.line.Bool("retired")}
	if err := database.Drop(ctx, name, options); err != nil {
		return err
	}
	if options.Retired {
		fmt.Printf("%s: no retired version is left\n", name)
	} else {
		fmt.Printf("%s: dropped\n", name)
	}
	return nil
}

package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/runtime"
)

func promoteCommand() *cli.Command {
	return &cli.Command{
		Name:      "promote",
		Usage:     "swap in a new version of an index that waits because it is empty",
		ArgsUsage: "NAME",
		Description: describe("A changed filter that matches nothing does not replace a version that has rows until you say so.\n"+
			"The old rows are kept. Exits with 1 if something else still holds up the swap.",
			"cindex promote holdings"),
		Action: onIndexes(runPromote),
	}
}

func runPromote(ctx context.Context, in *invocation, database *runtime.Database) error {
	name := in.names[0]
	if err := database.Promote(ctx, name); err != nil {
		return err
	}
	index, err := indexStatus(ctx, database, name)
	switch {
	case err != nil:
		return err
	case index.Next == nil:
		fmt.Printf("%s: the new version serves; documents: %d\n", name, index.Documents)
	case index.Next.Message != "":
		return fmt.Errorf("index %s is promoted, but still serves its old version: %s", name, index.Next.Message)
	default:
		fmt.Printf("%s: promoted; `cindex refresh`, or a running follower, swaps once the new version has caught up\n", name)
	}
	return nil
}

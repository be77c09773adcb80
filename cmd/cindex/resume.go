package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/runtime"
)

func resumeCommand() *cli.Command {
	return &cli.Command{
		Name:      "resume",
		Usage:     "decide how indexes go on after PQS has lost history",
		ArgsUsage: "[NAME…]",
		Description: describe("Applies one decision to the named indexes, or to all that it fits. `cindex status` names the choices.",
			"cindex resume holdings --accept-gap", "cindex resume transfers --carry-rows"),
		Flags: []cli.Flag{
			switchFlag(string(runtime.AcceptGap), "go on without the history that PQS no longer has"),
			switchFlag(string(runtime.AcceptSchema), "read a PQS that is newer than this cindex knows"),
			switchFlag(string(runtime.CarryRows), "copy pruned rows into the new version, with null in new and redefined columns"),
			switchFlag(string(runtime.DiscardRows), "let the new version serve without the pruned rows"),
			switchFlag("restored", "tell readers of events that PostgreSQL's files were restored before it last started"),
		},
		Action: stoppable(ofIndexes(runResume)),
	}
}

func runResume(ctx context.Context, in *invocation) error {
	var chosen []runtime.Resolution
	for _, resolution := range []runtime.Resolution{runtime.AcceptGap, runtime.AcceptSchema, runtime.CarryRows, runtime.DiscardRows} {
		if in.line.Bool(string(resolution)) {
			chosen = append(chosen, resolution)
		}
	}
	switch restored := in.line.Bool("restored"); {
	case restored && len(chosen) == 0 && !in.line.Args().Present():
		return in.withDatabase(ctx, func(database *runtime.Database) error { return database.DeclareRestore(ctx) })
	case restored || len(chosen) != 1:
		return cmdline.Misuse(in.line, "pass exactly one of --accept-gap, --accept-schema, --carry-rows and --discard-rows, or --restored alone")
	}
	return in.withDatabase(ctx, func(database *runtime.Database) error {
		if err := database.Resume(ctx, in.names, chosen[0]); err != nil {
			return err
		}
		fmt.Printf("applied --%s; `cindex refresh`, or a running follower, goes on from here\n", chosen[0])
		return nil
	})
}

package main

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/runtime"
)

func redactCommand() *cli.Command {
	return &cli.Command{
		Name:      "redact",
		Usage:     "erase contracts or exercises from everything that cindex holds",
		ArgsUsage: "ID…",
		Description: describe("ID is a contract id, or OFFSET:NODE for an exercise. The record is never stored again. PQS is not changed.",
			"cindex redact 00d1f3a9c2", "cindex redact 115218:4"),
		Action: stoppable(runRedact),
	}
}

func runRedact(ctx context.Context, in *invocation) error {
	ids := in.line.Args().Slice()
	for _, id := range ids {
		// An id from a file with CRLF line ends would otherwise erase nothing, and succeed.
		if id == "" || strings.ContainsFunc(id, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }) {
			return cmdline.Misuse(in.line, "ID %q is empty, or holds a space or an invisible character", id)
		}
	}
	return in.withDatabase(ctx, func(database *runtime.Database) error {
		for _, id := range ids {
			rows, err := database.Redact(ctx, id)
			if err != nil {
				return fmt.Errorf("stopped at %s: %w", id, err)
			}
			fmt.Printf("%s: rows erased: %d\n", id, rows)
			if rows == 0 {
				in.notify(slog.LevelWarn, id+": warning: no index held it, so check the id; it is kept out from now on")
			}
		}
		return nil
	})
}

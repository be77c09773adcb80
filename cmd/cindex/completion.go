package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/completion"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a completion script for bash, zsh or fish",
		ArgsUsage: "SHELL",
		Description: describe("The script completes commands, flags and file names. Load it from the shell's start-up file.",
			`eval "$(cindex completion bash)"`, `eval "$(cindex completion zsh)"`, "cindex completion fish | source"),
		// It reads no configuration, so that a mistake there cannot break a new shell.
		Action: runCompletion,
	}
}

func runCompletion(c *cli.Context) error {
	shell := c.Args().First()
	if !slices.Contains(completion.Shells, shell) {
		return cmdline.Misuse(c, "SHELL must be one of %s", strings.Join(completion.Shells, ", "))
	}
	return completion.Write(os.Stdout, shell, c.App)
}

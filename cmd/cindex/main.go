// Command cindex turns filter files into typed tables inside a Canton PQS
// database, keeps them up to date and serves them. Each command has a file of
// its own here, and a line in newApp.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/grammar"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// errLogged is a failure that is already in the log.
var errLogged = errors.New("see the log")

func main() {
	os.Exit(finish(cmdline.Run(context.Background(), newApp(), os.Args[1:])))
}

func newApp() *cli.App {
	return &cli.App{
		Name:     "cindex",
		HelpName: "cindex",
		Usage:    "typed, queryable tables inside a Canton PQS database",
		Version:  version(),
		Description: describe("Flags may stand anywhere on the line.",
			"cindex init", "cindex dev", "cindex compile", "cindex migrate", "cindex refresh", "cindex serve"),
		Flags: globalFlags(),
		Commands: []*cli.Command{
			compileCommand(),
			migrateCommand(),
			refreshCommand(),
			serveCommand(),
			statusCommand(),
			verifyCommand(),
			doctorCommand(),
			paramsCommand(),
			pruneCommand(),
			resumeCommand(),
			rebuildCommand(),
			promoteCommand(),
			dropCommand(),
			redactCommand(),
			uninstallCommand(),
			partyCommand(),
			orgCommand(),
			roleCommand(),
			deliveriesCommand(),
			auditCommand(),
			eventsCommand(),
			exportCommand(),
			schemaCommand(),
			subscriptionsCommand(),
			initCommand(),
			devCommand(),
			validateCommand(),
			testCommand(),
			explainCommand(),
			darCommand(),
			typesCommand(),
			previewCommand(),
			runCommand(),
			recordCommand(),
			ingestCommand(),
			demoCommand(),
			completionCommand(),
		},
	}
}

// finish prints the error, if there is one, and returns the exit status.
func finish(err error) int {
	_, usage := errors.AsType[*cmdline.UsageError](err)
	_, diagnostics := errors.AsType[grammar.Diagnostics](err)
	switch {
	case err == nil:
		return 0
	case usage:
		fmt.Fprintln(os.Stderr, err)
		return exitUsage
	case diagnostics:
		fmt.Fprintln(os.Stderr, err) // Editors look for file:line:column at the start of a line.
	case !errors.Is(err, errLogged):
		fmt.Fprintln(os.Stderr, "cindex:", err)
	}
	return exitFailure
}

// release is set by the linker, for builds that cannot see the repository's tags.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

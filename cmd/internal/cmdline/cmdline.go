// Package cmdline runs a urfave/cli application so that flags may stand anywhere
// on the line, and so that wrong usage is told apart from failure. By itself
// the library stops reading flags, silently, at the first argument.
package cmdline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// UsageError is a command line that cannot be run as written.
type UsageError struct {
	// Command is the command whose help applies, such as "cindex ingest file".
	Command string
	Problem string
}

func (e *UsageError) Error() string {
	return fmt.Sprintf("%s: %s\nRun `%[1]s --help` for usage.", e.Command, e.Problem)
}

// Misuse returns a UsageError for the running command.
func Misuse(c *cli.Context, format string, args ...any) error {
	return &UsageError{Command: c.Command.HelpName, Problem: fmt.Sprintf(format, args...)}
}

// Run runs the command that args name. The application's flags apply to every
// command, and each command's ArgsUsage decides how many arguments it takes:
// NAME is required, [NAME] is optional and NAME… repeats.
func Run(ctx context.Context, app *cli.App, args []string) error {
	app.HideHelpCommand = true
	app.OnUsageError = onUsageError
	app.ExitErrHandler = func(*cli.Context, error) {} // The caller chooses the exit status.
	prepare(app.Commands, app.Flags)

	root := &cli.Command{Subcommands: app.Commands, Flags: slices.Concat(app.Flags, []cli.Flag{cli.VersionFlag})}
	line := line{path: []string{app.Name}, command: root}
	if err := line.read(args); err != nil {
		return &UsageError{Command: strings.Join(line.path, " "), Problem: err.Error()}
	}
	return app.RunContext(ctx, line.canonical())
}

func prepare(commands []*cli.Command, global []cli.Flag) {
	for _, command := range commands {
		command.Flags = slices.Concat(command.Flags, global)
		command.HideHelpCommand = true // Or an argument spelt "help" would be taken for it.
		command.OnUsageError = onUsageError
		if len(command.Subcommands) == 0 {
			command.CustomHelpTemplate = cli.CommandHelpTemplate
		}
		prepare(command.Subcommands, global)
	}
}

func onUsageError(c *cli.Context, err error, _ bool) error { return Misuse(c, "%v", err) }

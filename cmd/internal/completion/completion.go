// Package completion writes shell scripts that complete an application's
// commands and flags. The library's own scripts run the application on a
// half-typed line, which package cmdline would refuse.
package completion

import (
	"embed"
	"io"
	"slices"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"
)

//go:embed *.tmpl
var scripts embed.FS

// Shells are the shells that have a script.
var Shells = []string{"bash", "zsh", "fish"}

// level is what may follow a command. Each member is words with spaces between them.
type level struct{ Path, Commands, Flags string }

// Write prints the script for one of Shells.
func Write(w io.Writer, shell string, app *cli.App) error {
	script, err := template.ParseFS(scripts, shell+".tmpl")
	if err != nil {
		return err
	}
	return script.Execute(w, levels(app.Name, app.Commands, app.Flags))
}

func levels(path string, commands []*cli.Command, flags []cli.Flag) []level {
	var names []string
	var below []level
	for _, command := range commands {
		names = append(names, command.Name)
		below = append(below, levels(path+" "+command.Name, command.Subcommands, command.Flags)...)
	}
	options := []string{"--help"}
	for _, flag := range flags {
		options = append(options, "--"+flag.Names()[0])
	}
	slices.Sort(options)
	here := level{Path: path, Commands: strings.Join(names, " "), Flags: strings.Join(slices.Compact(options), " ")}
	return append([]level{here}, below...)
}

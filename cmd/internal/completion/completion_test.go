package completion

import (
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

var app = &cli.App{Name: "cindex", Flags: []cli.Flag{&cli.StringFlag{Name: "config"}}, Commands: []*cli.Command{
	{Name: "status", Flags: []cli.Flag{&cli.BoolFlag{Name: "json", Aliases: []string{"j"}}, cli.HelpFlag}},
	{Name: "ingest", Subcommands: []*cli.Command{{Name: "file", Flags: []cli.Flag{&cli.BoolFlag{Name: "follow"}}}}},
}}

func TestLevels(t *testing.T) {
	want := []level{
		{"cindex", "status ingest", "--config --help"},
		{"cindex status", "", "--help --json"},
		{"cindex ingest", "file", "--help"},
		{"cindex ingest file", "", "--follow --help"},
	}
	if got := levels(app.Name, app.Commands, app.Flags); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEveryScriptReachesNestedCommands(t *testing.T) {
	for _, shell := range Shells {
		var script strings.Builder
		err := Write(&script, shell, app)
		if err != nil || !strings.Contains(script.String(), "cindex ingest file") || !strings.Contains(script.String(), "--follow") {
			t.Errorf("%s: %v\n%s", shell, err, &script)
		}
	}
}

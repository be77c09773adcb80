package cmdline

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// run returns what a small application printed for the line.
func run(t *testing.T, line string) (string, error) {
	var out strings.Builder
	echo := func(c *cli.Context) error {
		_, err := fmt.Fprintf(&out, "%s %t %d %q", c.String("url"), c.Bool("follow"), c.Int("rate"), c.Args().Slice())
		return err
	}
	err := Run(t.Context(), &cli.App{
		Name: "app", HelpName: "app", Version: "1.2", Writer: &out,
		Flags: []cli.Flag{&cli.StringFlag{Name: "url"}},
		Commands: []*cli.Command{
			{Name: "copy", ArgsUsage: "FROM [TO]", Action: echo},
			{Name: "ingest", Subcommands: []*cli.Command{{
				Name: "file", ArgsUsage: "FILE…", Action: echo,
				Flags: []cli.Flag{&cli.BoolFlag{Name: "follow"}, &cli.IntFlag{Name: "rate"}},
			}}},
		},
	}, strings.Fields(line))
	return out.String(), err
}

func TestAcceptedLines(t *testing.T) {
	for line, want := range map[string]string{
		"--url u --follow --rate 3 ingest file a b":   `u true 3 ["a" "b"]`,
		"ingest --rate=3 file a --follow b --url u":   `u true 3 ["a" "b"]`,
		"--url copy ingest file - --rate -1":          `copy false -1 ["-"]`,
		"ingest file help --follow=false -- --follow": ` false 0 ["help" "--follow"]`,
		"copy a b c --help":                           "app copy [command options] FROM [TO]",
		"help ingest file":                            "app ingest file [command options] FILE…",
		"--version":                                   "1.2",
	} {
		if got, err := run(t, line); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestRefusedLines(t *testing.T) {
	for line, want := range map[string]string{
		"":                              "app: expected a command: copy, ingest",
		"ingest":                        "app ingest: expected a command: file",
		"cpy":                           "did you mean `copy`?",
		"postgres://u:secret@h":         "expected a command",
		"copy":                          "app copy: missing FROM",
		"copy a b secret":               "too many arguments",
		"copy a --uri=secret":           "unknown flag `--uri`; did you mean `--url`?",
		"copy a --url:secret":           "malformed flag",
		"--follow copy a":               "unknown flag `--follow`",
		"copy a --url":                  "--url needs a value",
		"ingest file a --rate --follow": "--rate needs a value",
		"ingest file a --rate x":        `app ingest file: invalid value "x"`,
	} {
		out, err := run(t, line)
		if _, usage := errors.AsType[*UsageError](err); !usage || out != "" ||
			!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %q, %v; want %q", line, out, err, want)
		}
	}
}

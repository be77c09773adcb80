package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

func previewCommand() *cli.Command {
	return &cli.Command{
		Name:  "preview",
		Usage: "print PQS's records as JSON lines",
		Description: describe("Shows records as a filter's expressions see them. It only reads PQS, and needs no migration.",
			`cindex preview --source lifecycle --where '.template_fqn == "splice-amulet:Splice.Amulet:Amulet"'`,
			"cindex preview --source exercises --range 100:200 --limit 0 --save my.toml"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "source", Usage: "read `SOURCE`: lifecycle or exercises", Value: string(grammar.SourceLifecycle)},
			&cli.StringFlag{Name: "where", Usage: "keep the records that match `EXPRESSION`", Value: "true"},
			&cli.Int64Flag{Name: "limit", Usage: "stop after `N` records; 0 is no limit", Value: 10, Base: 10},
			&cli.StringFlag{Name: "range", Usage: "read the offsets `S:E`, from S on, or up to :E", DefaultText: "all"},
			&cli.StringFlag{Name: "save", Usage: "start a new filter `FILE` with this source and where", TakesFile: true},
		},
		Action: piped(runPreview),
	}
}

func runPreview(ctx context.Context, in *invocation) error {
	source, path := grammar.Source(in.line.String("source")), in.line.String("save")
	options, err := previewOptions(in.line, source)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and --save never overwrites: choose another name", path)
	}
	options.Query = in.recordQuery(source, &options.Where)
	database, err := in.openDatabase(ctx)
	if err != nil {
		return err
	}
	defer database.Close()
	shown, err := database.Preview(ctx, os.Stdout, options)
	if err != nil && !closedPipe(err) {
		return err
	}
	in.log.Info("preview complete", "records", shown)
	if path == "" {
		return nil
	}
	if err := saveFilter(path, source, options.Where.Text); err != nil {
		return fmt.Errorf("saving the filter: %w", err)
	}
	in.log.Info("saved a filter; add columns under [select]", "path", path)
	return nil
}

func previewOptions(c *cli.Context, source grammar.Source) (options runtime.PreviewOptions, err error) {
	from, to, _ := strings.Cut(c.String("range"), ":")
	offsets := runtime.Range{From: parseOffset(from), To: parseOffset(to)}
	options = runtime.PreviewOptions{Range: offsets, Limit: c.Int64("limit")}
	switch {
	case source != grammar.SourceLifecycle && source != grammar.SourceExercises:
		err = cmdline.Misuse(c, "--source must be lifecycle or exercises")
	case options.Limit < 0:
		err = cmdline.Misuse(c, "--limit must be 0 or more")
	case (from != "" && offsets.From == nil) || (to != "" && offsets.To == nil):
		err = cmdline.Misuse(c, "--range must be S:E, S or :E, where S and E are offsets")
	case backwards(offsets):
		err = cmdline.Misuse(c, "--range ends before it starts")
	case c.IsSet("save") && c.String("save") == "":
		err = cmdline.Misuse(c, "--save needs a file name")
	default:
		options.Where, err = grammar.ParseWhere(source, c.String("where"))
	}
	return options, err
}

const savedFilter = `name = "%s"
source = "%s"
version = 1
%s
# Add a line for each column, such as: contract = '.contract_id'
[select]
`

func saveFilter(path string, source grammar.Source, where string) (err error) {
	line := fmt.Appendf(nil, "where = '%s'\n", where)
	if strings.ContainsFunc(where, func(r rune) bool { return r == '\'' || !unicode.IsPrint(r) }) {
		if line, err = toml.Marshal(map[string]string{"where": where}); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, savedFilter, nameAfter(path), source, line)
	return errors.Join(err, file.Close())
}

// nameAfter makes a valid filter name out of a file's name.
func nameAfter(path string) string {
	const maxName = 63
	base := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	name := strings.Join(regexp.MustCompile(`[a-z0-9]+`).FindAllString(base, -1), "_")
	if name == "" || name[0] <= '9' {
		name = strings.TrimSuffix("filter_"+name, "_")
	}
	return name[:min(len(name), maxName)]
}

package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
)

func darCommand() *cli.Command {
	return &cli.Command{
		Name:        "dar",
		Usage:       "list a Daml package, write filters from it, or check an upgrade",
		Description: describe("Reads DAR files of Daml-LF 2. It needs no database.", "cindex dar list app.dar"),
		Subcommands: []*cli.Command{{
			Name: "list", Usage: "list templates, choices, interfaces and packages", ArgsUsage: "DAR",
			Description: describe("With --json, also gives the type of each field.", "cindex dar list app.dar --json"),
			Flags:       []cli.Flag{switchFlag("json", "print JSON")},
			Action:      action(listDAR),
		}, {
			Name: "filters", Usage: "write a typed filter for each template, interface and choice", ArgsUsage: "DAR FOLDER",
			Description: describe("Writes nothing if that would replace a file that differs.", "cindex dar filters app.dar filters/"),
			Flags:       []cli.Flag{switchFlag("force", "replace files that differ")},
			Action:      action(writeDARFilters),
		}, {
			Name: "diff", Usage: "name what a package would break in some filters", ArgsUsage: "FILTERS DAR",
			Description: describe("Exits with 1 if it would break anything.", "cindex dar diff filters/ app-2.0.0.dar --dar app-1.0.0.dar"),
			Flags:       []cli.Flag{darFlag("the `DAR` that the filters are compiled with today")},
			Action:      action(diffDAR),
		}},
	}
}

func listDAR(in *invocation) error {
	dar, err := compiler.LoadDAR(in.line.Args().First())
	if err != nil {
		return err
	}
	listing := dar.List()
	if in.line.Bool("json") {
		return report.JSON(os.Stdout, listing)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s (Daml-LF %s)\n%s\n", listing.Name, listing.Version, listing.LFVersion, listing.PackageID)
	describeEntities(&text, "template", listing.Templates)
	describeEntities(&text, "interface", listing.Interfaces)
	text.WriteString("\npackages\n")
	for _, p := range listing.Packages {
		fmt.Fprintf(&text, "  %s  %s %s\n", p.PackageID, p.Name, p.Version)
	}
	_, err = fmt.Print(text.String())
	return err
}

func describeEntities(text *strings.Builder, kind string, entities []compiler.DAREntity) {
	for _, entity := range entities {
		fmt.Fprintf(text, "\n%s %s\n", kind, entity.Name)
		for _, name := range entity.Implements {
			fmt.Fprintf(text, "  implements %s\n", name)
		}
		for _, name := range entity.ImplementedBy {
			fmt.Fprintf(text, "  implemented by %s\n", name)
		}
		for _, choice := range entity.Choices {
			fmt.Fprintf(text, "  choice %s%s\n", choice.Name, map[bool]string{true: " (consuming)"}[choice.Consuming])
		}
	}
}

func diffDAR(in *invocation) error {
	filters, err := grammar.Load(in.line.Args().First())
	if err != nil {
		return err
	}
	path := in.line.Args().Get(1)
	dar, err := compiler.LoadDAR(path)
	if err != nil {
		return err
	}
	inUse, err := in.dars()
	if err != nil {
		return err
	}
	broken, concerned := dar.Breaks(filters, inUse)
	if len(broken) > 0 {
		fmt.Println(broken.Error())
		return fmt.Errorf("%s would break the filters: change them before the package is in use", path)
	}
	_, err = fmt.Printf("nothing breaks: %d of %d filters name a package in %s\n", concerned, len(filters), path)
	return err
}

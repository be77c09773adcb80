package main

import (
	"bytes"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/config"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

func schemaCommand() *cli.Command {
	of := func(name, what string, describeAll func([]*runtime.Served) ([]byte, error)) *cli.Command {
		return &cli.Command{
			Name: name, Usage: "print the " + what, ArgsUsage: "[FILTERS]", Flags: []cli.Flag{typesFlag()},
			Description: describe("Prints the "+what+" that `cindex serve` has once these filters are installed.", "cindex schema "+name+" filters/"),
			Action: action(func(in *invocation) error {
				plan, err := in.compile()
				if err != nil {
					return err
				}
				text, err := describeAll(runtime.Planned(plan.Indexes))
				if err == nil {
					_, err = fmt.Printf("%s\n", bytes.TrimSpace(text))
				}
				return err
			}),
		}
	}
	fixed := func(name, what, text string) *cli.Command {
		return &cli.Command{
			Name: name, Usage: "print the JSON Schema of " + what,
			Description: describe("Editors use it to complete and check keys. `cindex init` sets that up.", fmt.Sprintf("cindex schema %s > .cindex/%[1]s.schema.json", name)),
			Action: func(*cli.Context) error {
				_, err := fmt.Print(text)
				return err
			},
		}
	}
	return &cli.Command{
		Name:        "schema",
		Usage:       "print a schema, for a typed client or an editor",
		Description: describe("It needs no database.", "cindex schema openapi filters/ > openapi.json"),
		Subcommands: []*cli.Command{
			of("openapi", "OpenAPI document", runtime.OpenAPI), of("graphql", "GraphQL schema", runtime.GraphQLSchema),
			fixed("filter", "a filter file", grammar.JSONSchema), fixed("config", "cindex.toml", config.JSONSchema),
		},
	}
}

package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func partyCommand() *cli.Command {
	const example = "cindex party add alice::1220… --role alice"
	return &cli.Command{
		Name:        "party",
		Usage:       "give a party a PostgreSQL role that reads only its own rows",
		Description: describe("Each role gets a schema of views, for psql or a BI tool. They follow migrations by themselves.", example),
		Subcommands: []*cli.Command{{
			Name:      "add",
			Usage:     "set up a role and its views, or add parties to one",
			ArgsUsage: "[PARTY…]",
			Description: describe("Creates the role if it is missing and cindex's role may, and prints its password once.\n"+
				"It refuses a role that has wider rights.", example, "cindex party add bank::1220… --role audit --observer", "cindex party add --all --role reports"),
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "role", Usage: "the PostgreSQL role's `NAME`"},
				&cli.StringFlag{Name: "schema", Usage: "put the views in the new schema `NAME`", DefaultText: "the role's name"},
				&cli.StringFlag{Name: "password-env", Usage: "take a new role's password from `VARIABLE`", DefaultText: "generate one"},
				switchFlag("observer", "show only the rows that the parties observe"),
				switchFlag("all", "show every row, in place of some parties'"),
			},
			Action: stoppable(runPartyAdd),
		}, {
			Name:        "list",
			Usage:       "show the roles and their parties",
			Description: describe("Also says which views are out of date, and why.", "cindex party list"),
			Flags:       []cli.Flag{switchFlag("json", "print the list as JSON")},
			Action:      onDatabase(runPartyList),
		}, {
			Name:      "remove",
			Usage:     "drop a role's views, or take parties off it",
			ArgsUsage: "ROLE",
			Description: describe("Drops its schema, and whatever was built on the views. The PostgreSQL role stays.\n"+
				"With --party it keeps its views, which no longer show that party's rows.", "cindex party remove alice", "cindex party remove desk --party bob::1220…"),
			Flags:  []cli.Flag{repeatedFlag("party", "take only the party `ID` off the role")},
			Action: onDatabase(runPartyRemove),
		}},
	}
}

func runPartyAdd(ctx context.Context, in *invocation) error {
	variable := in.line.String("password-env")
	options := runtime.PartyRoleOptions{
		Role: in.line.String("role"), Schema: in.line.String("schema"), Parties: in.line.Args().Slice(),
		Observer: in.line.Bool("observer"), All: in.line.Bool("all"), Password: os.Getenv(variable),
	}
	switch {
	case options.Role == "":
		return cmdline.Misuse(in.line, "--role is missing: name the PostgreSQL role that is to read")
	case options.All && (len(options.Parties) > 0 || options.Observer):
		return cmdline.Misuse(in.line, "--all reads every row, so it takes no PARTY and no --observer")
	case !options.All && len(options.Parties) == 0:
		return cmdline.Misuse(in.line, "PARTY is missing: name the parties to read as, or give --all")
	case in.line.IsSet("password-env") && options.Password == "":
		return cmdline.Misuse(in.line, "--password-env must name a variable that is set")
	}
	return in.withDatabase(ctx, func(database *runtime.Database) error {
		added, err := database.AddPartyRole(ctx, options)
		if err != nil {
			return err
		}
		fmt.Printf("%s: reads the views in schema %s\n", options.Role, added.Schema)
		switch {
		case added.GeneratedPassword != "":
			fmt.Printf("password, shown only now: %s\n", added.GeneratedPassword)
		case !added.Created:
			fmt.Println("the role was there already, and keeps its password")
		}
		return nil
	})
}

func runPartyList(ctx context.Context, in *invocation, database *runtime.Database) error {
	roles, err := database.PartyRoles(ctx)
	switch {
	case err != nil:
		return err
	case in.line.Bool("json"):
		return report.JSON(os.Stdout, map[string][]runtime.PartyRole{"roles": roles})
	}
	return report.PartyRoles(os.Stdout, roles)
}

func runPartyRemove(ctx context.Context, in *invocation, database *runtime.Database) error {
	role := in.line.Args().First()
	if parties := repeatedValues(in.line, "party"); len(parties) > 0 {
		if err := database.RemoveParties(ctx, role, parties); err != nil {
			return err
		}
		fmt.Printf("%s: no longer reads as %s\n", role, strings.Join(parties, ", "))
		return nil
	}
	if err := database.RemovePartyRole(ctx, role); err != nil {
		return err
	}
	fmt.Printf("%s: its views are dropped; an administrator can now drop the role\n", role)
	return nil
}

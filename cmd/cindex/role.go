package main

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/runtime"
)

func roleCommand() *cli.Command {
	const example = "cindex role create treasury --org acme --kind reader --party alice::1220… --user carol"
	return &cli.Command{
		Name:        "role",
		Usage:       "manage who may read what through the server",
		Description: describe("A change holds from the next request, with no restart.", example),
		Subcommands: []*cli.Command{{
			Name: "create", Usage: "create a role", ArgsUsage: "NAME",
			Description: describe("A reader sees what its parties see, and an auditor only what they observe.\n"+
				"An operator may use the admin routes, and sees no row.", example),
			Flags: append(memberFlags(),
				&cli.StringFlag{Name: "org", Usage: "the organisation, by `NAME`"},
				&cli.StringFlag{Name: "kind", Usage: "`KIND` is reader, auditor or operator", Value: "reader"}),
			Action: createRole,
		}, {
			Name: "grant", Usage: "add parties and users to a role", ArgsUsage: "NAME",
			Description: describe("Passes over those that it has.", "cindex role grant treasury --user dave"),
			Flags:       memberFlags(),
			Action:      changeMembers("granted", (*runtime.Database).Grant),
		}, {
			Name: "revoke", Usage: "take parties and users from a role", ArgsUsage: "NAME",
			Description: describe("Changes nothing if the role lacks one of them.", "cindex role revoke treasury --user dave"),
			Flags:       memberFlags(),
			Action:      changeMembers("revoked", (*runtime.Database).Revoke),
		}, {
			Name: "drop", Usage: "remove a role", ArgsUsage: "NAME",
			Description: describe("Its users lose what it gave.", "cindex role drop treasury"),
			Action:      changeNamed("dropped", (*runtime.Database).DropRole),
		}, {
			Name: "list", Usage: "list the roles",
			Description: describe("Prints each role with its parties and users.", "cindex role list --json"),
			Flags:       []cli.Flag{switchFlag("json", "print JSON")},
			Action:      onDatabase(listRoles),
		}},
	}
}

func memberFlags() []cli.Flag {
	return []cli.Flag{
		repeatedFlag("party", "a party's full `ID`"),
		repeatedFlag("user", "the `SUBJECT` of a user's tokens"),
	}
}

func members(c *cli.Context) (parties, users []string) {
	return repeatedValues(c, "party"), repeatedValues(c, "user")
}

func createRole(c *cli.Context) error {
	role := runtime.Role{Name: c.Args().First(), Organisation: c.String("org"), Kind: c.String("kind")}
	role.Parties, role.Users = members(c)
	if role.Organisation == "" {
		return cmdline.Misuse(c, "--org must name the role's organisation")
	}
	if !slices.Contains([]string{"reader", "auditor", "operator"}, role.Kind) {
		return cmdline.Misuse(c, "--kind must be reader, auditor or operator")
	}
	return changeNamed("created", func(d *runtime.Database, ctx context.Context, _ string) error { return d.CreateRole(ctx, role) })(c)
}

func changeMembers(done string, change func(*runtime.Database, context.Context, string, []string, []string) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		parties, users := members(c)
		if len(parties)+len(users) == 0 {
			return cmdline.Misuse(c, "give at least one --party or --user")
		}
		return changeNamed(done, func(d *runtime.Database, ctx context.Context, role string) error {
			return change(d, ctx, role, parties, users)
		})(c)
	}
}

func listRoles(ctx context.Context, in *invocation, database *runtime.Database) error {
	roles, err := database.Roles(ctx)
	if err != nil {
		return err
	}
	if in.line.Bool("json") {
		return report.JSON(os.Stdout, map[string][]runtime.Role{"roles": roles})
	}
	rows := [][]string{{"ORGANISATION", "NAME", "KIND", "USERS", "PARTIES"}}
	for _, role := range roles {
		rows = append(rows, []string{role.Organisation, role.Name, role.Kind, strings.Join(role.Users, ", "), strings.Join(role.Parties, ", ")})
	}
	return report.Table(os.Stdout, rows)
}

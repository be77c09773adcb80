package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/runtime"
)

func (in *invocation) databaseOptions() (runtime.Options, error) {
	url, err := in.config.DatabaseURL()
	name := in.line.Command.Name
	lazy := name == "serve" || (name == "refresh" || name == "scan") && in.line.Bool("follow")
	return runtime.Options{URL: url, Lazy: lazy, PQSSchema: in.config.PQSSchema, Params: in.config.Params, Logger: in.log}, err
}

func (in *invocation) openDatabase(ctx context.Context) (*runtime.Database, error) {
	options, err := in.databaseOptions()
	if err != nil {
		return nil, err
	}
	return runtime.Open(ctx, options)
}

// withDatabase keeps the database open while use runs.
func (in *invocation) withDatabase(ctx context.Context, use func(*runtime.Database) error) error {
	database, err := in.openDatabase(ctx)
	if err != nil {
		return err
	}
	defer database.Close()
	return use(database)
}

// onDatabase adapts a command that needs the database from start to end.
func onDatabase(run func(context.Context, *invocation, *runtime.Database) error) cli.ActionFunc {
	return stoppable(func(ctx context.Context, in *invocation) error {
		return in.withDatabase(ctx, func(database *runtime.Database) error { return run(ctx, in, database) })
	})
}

// onIndexes is onDatabase for a command whose arguments are indexes.
func onIndexes(run func(context.Context, *invocation, *runtime.Database) error) cli.ActionFunc {
	return stoppable(ofIndexes(func(ctx context.Context, in *invocation) error {
		return in.withDatabase(ctx, func(database *runtime.Database) error { return run(ctx, in, database) })
	}))
}

// withRecords keeps the source that a filter's `from` names open while use runs.
func (in *invocation) withRecords(ctx context.Context, from string, use func(*runtime.Records) error) error {
	return in.withDatabase(ctx, func(database *runtime.Database) error {
		records, err := database.Explore(ctx, from)
		if err != nil {
			return err
		}
		return use(records)
	})
}

// changeNamed applies change to the first argument, and says so.
func changeNamed(done string, change func(*runtime.Database, context.Context, string) error) cli.ActionFunc {
	return onDatabase(func(ctx context.Context, in *invocation, database *runtime.Database) error {
		name := in.line.Args().First()
		if err := change(database, ctx, name); err != nil {
			return err
		}
		fmt.Printf("%s: %s\n", name, done)
		return nil
	})
}

package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/config"
	"github.com/cindex-project/cindex/cmd/internal/report"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

func paramsCommand() *cli.Command {
	return &cli.Command{
		Name:      "params",
		Usage:     "show or change the stored values of the filters' parameters",
		ArgsUsage: "[set] [NAME=VALUE…]",
		Description: describe("Changing a value changes the filters that use it: the next refresh rebuilds their indexes.",
			"cindex params", "cindex params set MY_PARTY=alice::1220…", "cindex params --apply"),
		Flags:  []cli.Flag{switchFlag("json", "print the list as JSON"), switchFlag("apply", "store the configuration's values")},
		Action: stoppable(runParams),
	}
}

func runParams(ctx context.Context, in *invocation) error {
	given, err := assignments(in.line)
	if err != nil {
		return err
	}
	return in.withDatabase(ctx, func(database *runtime.Database) error {
		if len(given) > 0 {
			return in.storeParams(ctx, database, given)
		}
		list, err := database.Parameters(ctx)
		switch {
		case err != nil:
			return err
		case in.line.Bool("apply"):
			return in.storeParams(ctx, database, configuredInUse(list))
		case in.line.Bool("json"):
			return report.JSON(os.Stdout, map[string][]runtime.Parameter{"parameters": list})
		}
		return report.Parameters(os.Stdout, list)
	})
}

func assignments(c *cli.Context) (config.Assignments, error) {
	words, given := c.Args().Slice(), config.Assignments{}
	switch {
	case c.Bool("apply") && len(words) > 0:
		return nil, cmdline.Misuse(c, "--apply takes its values from the configuration: leave out either it or NAME=VALUE")
	case c.Bool("json") && (c.Bool("apply") || len(words) > 0):
		return nil, cmdline.Misuse(c, "--json is only for the list")
	case len(words) > 1 && words[0] == "set":
		words = words[1:]
	}
	for _, word := range words {
		if err := given.Set(word); err != nil {
			return nil, cmdline.Misuse(c, "%v", err)
		}
	}
	for name, value := range given {
		if value == "" { // As an unset variable of the shell gives.
			return nil, cmdline.Misuse(c, "the value of %s is empty", name)
		}
	}
	return given, nil
}

func configuredInUse(list []runtime.Parameter) map[string]string {
	values := map[string]string{}
	for _, parameter := range list {
		if parameter.Configured != nil && parameter.State != runtime.ParameterUnused {
			values[parameter.Name] = *parameter.Configured
		}
	}
	return values
}

func (in *invocation) storeParams(ctx context.Context, database *runtime.Database, values map[string]string) error {
	if len(values) == 0 {
		return errors.New("the configuration gives no parameter that an installed index takes; `cindex params` lists them")
	}
	changed, err := database.SetParameters(ctx, values)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fmt.Printf("%s: stored\n", name)
		if configured, ok := in.config.Params[name]; ok && configured != values[name] {
			in.log.Warn("the configuration gives another value, and refresh fails until it is changed there too", "parameter", name)
		}
	}
	for _, name := range changed {
		fmt.Printf("%s: the next refresh rebuilds it\n", name)
	}
	return nil
}

// bind gives a filter the configured values, for the commands that evaluate it without the catalog.
func (in *invocation) bind(filter *grammar.Filter) (*grammar.Filter, error) {
	var missing []error
	for _, name := range filter.Parameters {
		if _, ok := in.config.Params[name]; !ok {
			missing = append(missing, fmt.Errorf("%s: the parameter %s has no value: pass --param %[2]s=VALUE, set %[3]s%[2]s, or add it under [params] in the configuration",
				filter.Path, name, config.ParamPrefix))
		}
	}
	if missing != nil {
		return nil, errors.Join(missing...)
	}
	return filter.Bind(in.config.Params)
}

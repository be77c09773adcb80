package main

import (
	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/migrate"
)

func darFlag(usage string) cli.Flag {
	flag := repeatedFlag("dar", usage)
	flag.TakesFile = true
	return flag
}

func typesFlag() cli.Flag {
	return darFlag("check names and paths against `DAR`, and type columns by it")
}

func (in *invocation) dars() (dars []*compiler.DAR, err error) {
	for _, path := range repeatedValues(in.line, "dar") {
		dar, err := compiler.LoadDAR(path)
		if err != nil {
			return nil, err
		}
		dars = append(dars, dar)
	}
	return dars, nil
}

// refined applies --dar to filters.
func (in *invocation) refined(filters []*grammar.Filter) ([]*grammar.Filter, error) {
	dars, err := in.dars()
	if err != nil || len(dars) == 0 {
		return filters, err
	}
	return compiler.Refine(filters, dars)
}

// keepsTypes refuses a plan that forgets a DAR with which the folder was compiled.
func keepsTypes(folder string, plan *compiler.Plan) error {
	installed, err := migrate.Installed(folder)
	if err != nil {
		return err
	}
	return plan.KeepsTypes(installed)
}

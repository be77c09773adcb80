package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/migrate"
)

// darPaths is a repeated flag that, unlike the library's, does not split a path at commas.
type darPaths []string

func (p *darPaths) Set(path string) error {
	*p = append(*p, path)
	return nil
}

func (p *darPaths) String() string { return strings.Join(*p, " ") }

func darFlag(usage string) cli.Flag {
	return &cli.GenericFlag{Name: "dar", Usage: usage + "; may be repeated", Value: &darPaths{}, TakesFile: true}
}

func typesFlag() cli.Flag {
	return darFlag("check names and paths against `DAR`, and type columns by it")
}

func (in *invocation) dars() (dars []*compiler.DAR, err error) {
	paths, ok := in.line.Generic("dar").(*darPaths)
	if !ok {
		return nil, nil
	}
	for _, path := range *paths {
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

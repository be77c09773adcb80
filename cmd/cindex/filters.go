package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/cindex-project/cindex/cmd/internal/cmdline"
	"github.com/cindex-project/cindex/cmd/internal/project"
	"github.com/cindex-project/cindex/cmd/internal/spelling"
	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
)

// Wherever a command takes one filter or index, it takes its name or its file.

const defaultFilters = "filters"

// filtersPath is the file or folder that the first argument stands for. A word that is no path is a name in the default folder.
func (in *invocation) filtersPath() string {
	if in.filterName() != "" {
		return defaultFilters
	}
	return cmp.Or(in.line.Args().First(), defaultFilters)
}

func (in *invocation) filterName() string {
	word := in.line.Args().First()
	if _, err := os.Lstat(word); err == nil || !grammar.IsName(word) || word == defaultFilters || !isFolder(defaultFilters) {
		return ""
	}
	return word
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// indexNames returns the arguments, with the name of each filter in place of its file.
func (in *invocation) indexNames() ([]string, error) {
	names := in.line.Args().Slice()
	for i, word := range names {
		if filepath.Ext(word) != ".toml" || isFolder(word) {
			continue
		}
		filters, err := grammar.Load(word)
		if err != nil {
			return nil, err
		}
		names[i] = filters[0].Name
	}
	return names, nil
}

func (in *invocation) load() ([]*grammar.Filter, error) {
	filters, err := grammar.Load(in.filtersPath())
	var names []string
	for _, filter := range filters {
		names = append(names, filter.Name)
	}
	if name := in.filterName(); err == nil && name != "" && !slices.Contains(names, name) {
		return nil, fmt.Errorf("%s is no file, and no filter in %s has that name%s", name, defaultFilters, spelling.Hint(name, names))
	}
	return filters, err
}

// compileQuietly compiles the filters of filtersPath.
func (in *invocation) compileQuietly() (*project.Project, error) {
	filters, err := in.load()
	if err != nil {
		return nil, err
	}
	if filters, err = in.refined(filters); err != nil {
		return nil, err
	}
	if filters, err = in.config.WithGenerated(filters); err != nil {
		return nil, err
	}
	plan, err := compiler.Compile(filters)
	// One file is only a part of a project, so it need not have the indexes that subscriptions name.
	if err == nil && isFolder(in.filtersPath()) {
		err = in.config.CheckIndexes(plan.Indexes)
	}
	if err != nil {
		return nil, err
	}
	in.config.AnnounceWebhooks(plan.Indexes)
	return &project.Project{Filters: filters, Plan: plan}, nil
}

// compile also prints their warnings. If a name was given, only that filter is explained.
func (in *invocation) compile() (*compiler.Plan, error) {
	compiled, err := in.compileQuietly()
	if err != nil {
		return nil, err
	}
	if len(compiled.Filters) == 0 {
		in.notify(slog.LevelWarn, in.filtersPath()+": warning: no *.toml file is here")
	}
	in.warn(compiled.Warnings)
	if name := in.filterName(); name != "" {
		compiled.Explanations = slices.DeleteFunc(compiled.Explanations, func(e compiler.Explanation) bool { return e.Name != name })
	}
	return compiled.Plan, nil
}

func (in *invocation) warn(warnings grammar.Diagnostics) {
	for _, warning := range warnings {
		in.notify(slog.LevelWarn, warning.String())
	}
}

// onlyFilter returns the one filter of records that the first argument names, with its parameters bound. It prints its warnings.
func (in *invocation) onlyFilter() (*grammar.Filter, error) {
	filters, err := in.load()
	if name := in.filterName(); name != "" {
		filters = slices.DeleteFunc(filters, func(f *grammar.Filter) bool { return f.Name != name })
	}
	switch {
	case err != nil:
		return nil, err
	case len(filters) != 1:
		return nil, cmdline.Misuse(in.line, "%s holds %d filters: name one, or its file", in.filtersPath(), len(filters))
	case filters[0].View != nil:
		return nil, fmt.Errorf("%s is a view, which has no records: try it with `cindex dev`, or `cindex test --ledger`", filters[0].Path)
	}
	// Its relations lead to filters that are not here.
	alone := *filters[0]
	alone.Relations = nil
	if plan, err := compiler.Compile([]*grammar.Filter{&alone}); err == nil {
		in.warn(plan.Warnings)
	} else {
		in.warn(alone.Warnings)
	}
	return in.bind(filters[0])
}

package harness

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/examples"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/migrate"
	"github.com/cindex-project/cindex/runtime"
)

// WriteFile writes a file at a path relative to the project's folder.
func (p *Project) WriteFile(path, text string) {
	p.t.Helper()
	path = filepath.Join(p.Dir, path)
	must(p.t, os.MkdirAll(filepath.Dir(path), 0o750))
	must(p.t, os.WriteFile(path, []byte(text), 0o600))
}

// WriteFilters writes each filter to filters/NAME.toml, replacing any of that name.
func (p *Project) WriteFilters(filters ...string) {
	p.t.Helper()
	for _, text := range filters {
		var filter struct{ Name string }
		_, err := toml.Decode(text, &filter)
		must(p.t, err)
		p.WriteFile(filepath.Join("filters", filter.Name+".toml"), text)
	}
}

// WriteExamples writes the named example filters, or all of them. With all, it
// also gives their parameters a value where Params has none.
func (p *Project) WriteExamples(names ...string) {
	p.t.Helper()
	if len(names) == 0 {
		must(p.t, os.CopyFS(p.Filters, examples.Single.Files()))
		params := map[string]string{"MY_PARTY": Party, "MY_VALIDATOR": "PAR::" + Party}
		maps.Copy(params, p.Params)
		p.Params = params
	}
	for _, name := range names {
		text, err := fs.ReadFile(examples.Single.Files(), name+".toml")
		must(p.t, err)
		p.WriteFilters(string(text))
	}
}

// RemoveFilter deletes filters/NAME.toml.
func (p *Project) RemoveFilter(name string) {
	p.t.Helper()
	must(p.t, os.Remove(filepath.Join(p.Filters, name+".toml")))
}

// Install writes the given filters, compiles all of the project's, and migrates.
func (p *Project) Install(filters ...string) {
	p.t.Helper()
	p.WriteFilters(filters...)
	p.startWithBase()
	p.Compile()
	p.Migrate()
}

// Plan compiles the filters and writes nothing.
func (p *Project) Plan() *compiler.Plan {
	p.t.Helper()
	plan, err := p.TryPlan()
	must(p.t, err)
	return plan
}

// TryPlan is Plan that returns the error.
func (p *Project) TryPlan() (*compiler.Plan, error) {
	filters, err := grammar.Load(p.Filters)
	if err != nil {
		return nil, err
	}
	return compiler.Compile(filters)
}

// Compile compiles the filters and appends the migrations that are due. It removes
// each index whose filter is gone, and was not renamed, as if --remove named it.
func (p *Project) Compile() []migrate.Migration {
	p.t.Helper()
	result, err := p.TryCompile()
	must(p.t, err)
	return result
}

// TryCompile is Compile that returns the error.
func (p *Project) TryCompile() ([]migrate.Migration, error) {
	plan, err := p.TryPlan()
	if err != nil {
		return nil, err
	}
	written, err := migrate.Append(p.Migrations, plan.Indexes, compiler.Recompile)
	if missing, ok := errors.AsType[*migrate.MissingError](err); ok {
		return migrate.Append(p.Migrations, plan.Indexes, compiler.Recompile, missing.Names...)
	}
	return written, err
}

// Migrate applies the pending migrations through the library, and returns their names.
func (p *Project) Migrate() []string {
	p.t.Helper()
	applied, err := p.TryMigrate()
	must(p.t, err)
	return applied
}

// TryMigrate is Migrate that returns the error.
func (p *Project) TryMigrate() ([]string, error) {
	base, err := p.usePreparedBase(p.t.Context())
	if err != nil {
		return nil, err
	}
	applied, err := migrate.Apply(p.t.Context(), p.Migrations, migrate.ApplyOptions{Connect: runtime.Options{URL: p.URL}.Connect, Logger: p.Logger})
	return append(base, applied...), err
}

// Tern runs the real tern in the migrations folder, as in Tern("migrate"). It must succeed.
func (p *Project) Tern(args ...string) Outcome {
	p.t.Helper()
	outcome := p.TryTern(args...)
	if outcome.Code != 0 {
		p.t.Fatalf("tern %v: %s", args, outcome)
	}
	return outcome
}

// TryTern runs tern, whatever its exit status.
func (p *Project) TryTern(args ...string) Outcome {
	p.t.Helper()
	tern, err := buildTern()
	must(p.t, err)
	command := p.Command(tern, args...)
	command.Dir = p.Migrations
	return p.StartCommand(command).Wait()
}

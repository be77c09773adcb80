// Package derive writes a filter for each template, interface and choice of a Daml package.
package derive

import (
	"fmt"
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/daml"
	"github.com/cindex-project/cindex/grammar"
)

const maxFilters = 10_000

// File is a filter's name and text.
type File struct{ Name, Text string }

// subject is what one filter reads.
type subject struct {
	// fqn is its full name, and name the filter's before it is made unique.
	fqn, name string
	what      string
	source    grammar.Source
	field     string
	roots     []root
}

// Filters derives the filters of an archive's main package.
func Filters(archive *daml.Archive) ([]File, error) {
	var subjects []subject
	for _, entity := range archive.Main.Entities {
		subjects = append(subjects, contracts(entity))
		for _, choice := range entity.Choices {
			subjects = append(subjects, exercises(entity, choice))
		}
		if len(subjects) > maxFilters {
			return nil, fmt.Errorf("%s has more than the limit of %d templates, interfaces and choices", archive.Main.Name, maxFilters)
		}
	}
	library := daml.NewLibrary(archive)
	var files []File
	for i, name := range filterNames(subjects) {
		files = append(files, File{name, subjects[i].text(name, library)})
	}
	return files, nil
}

func shortName(entity *daml.Entity) string {
	return snake(entity.Name[strings.LastIndex(entity.Name, ":")+1:])
}

func contracts(entity *daml.Entity) subject {
	s := subject{
		fqn: entity.Name, name: shortName(entity), what: "contracts of the template",
		source: grammar.SourceLifecycle, field: "template_fqn", roots: []root{{"payload", "", entity.Payload}},
	}
	if entity.Interface {
		s.what = "views of the interface"
	}
	return s
}

func exercises(entity *daml.Entity, choice daml.Choice) subject {
	name := snake(choice.Name)
	if prefix := shortName(entity) + "_"; !strings.HasPrefix(name, prefix) {
		name = prefix + name
	}
	return subject{
		fqn: entity.Name + ":" + choice.Name, name: name, what: "exercises of the choice",
		source: grammar.SourceExercises, field: "choice_fqn", roots: []root{{"argument", "", choice.Argument}, {"result", "result", choice.Result}},
	}
}

// text leaves out the package's version, so that an upgrade changes only the files whose types changed.
func (s subject) text(name string, library *daml.Library) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# The %s %s.\n# Written by `cindex dar filters`.\n\n", s.what, s.fqn)
	fmt.Fprintf(&text, "name = %q\nsource = %q\nversion = 2\nwhere = '.%s == %q'\n\n[select]\n", name, s.source, s.field, s.fqn)
	for _, c := range flatten(library, s.roots) {
		fmt.Fprintf(&text, "%s = '%s' # %s\n", c.name, c.expression, c.comment)
	}
	return text.String()
}

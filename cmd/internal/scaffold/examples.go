package scaffold

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/examples"
	"github.com/cindex-project/cindex/grammar"
)

// Example is a ready filter.
type Example struct {
	Name string
	// Question is what it answers: the comment on its first line.
	Question string
}

// Examples lists the ready filters by name.
func Examples() ([]Example, error) {
	entries, err := fs.ReadDir(examples.Single.Files(), ".")
	if err != nil {
		return nil, err
	}
	list := make([]Example, len(entries))
	for i, entry := range entries {
		text, err := fs.ReadFile(examples.Single.Files(), entry.Name())
		if err != nil {
			return nil, err
		}
		comment, _, _ := strings.Cut(string(text), "\n")
		list[i] = Example{Name: strings.TrimSuffix(entry.Name(), ".toml"), Question: strings.Trim(comment, "# \r")}
	}
	return list, nil
}

// parametersOf returns the parameters that the named examples take, sorted.
func parametersOf(names []string) ([]string, error) {
	var params []string
	for _, name := range names {
		text, err := fs.ReadFile(examples.Single.Files(), name+".toml")
		if err != nil {
			return nil, err
		}
		filter, err := grammar.Parse(name+".toml", text)
		if err != nil {
			return nil, err
		}
		params = append(params, filter.Parameters...)
	}
	return slices.Compact(slices.Sorted(slices.Values(params))), nil
}

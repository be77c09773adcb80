package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"github.com/cindex-project/cindex/grammar"
)

// firstVersions gives the version of the filter format that introduced each source.
var firstVersions = map[grammar.Source]int{
	grammar.SourceLifecycle: 1, grammar.SourceExercises: 1,
	grammar.SourceActive: 2, grammar.SourceCreates: 2, grammar.SourceArchives: 2, grammar.SourceTransactions: 2,
}

// newDraft returns the filter that preview's flags describe. Version 0 is 1,
// unless the source, a parameter or the expression needs 2.
func newDraft(source grammar.Source, where string, version int) (*grammar.Filter, error) {
	if version == 2 || version == 0 && (firstVersions[source] == 2 || strings.Contains(where, "{{")) {
		return parseDraft(source, where)
	}
	expression, err := grammar.ParseWhere(source, where)
	if err != nil && version == 0 {
		return parseDraft(source, where)
	}
	return &grammar.Filter{Source: source, Version: 1, Where: expression}, err
}

// parseDraft reads a `where` of version 2 as the first line of a filter.
func parseDraft(source grammar.Source, where string) (*grammar.Filter, error) {
	line, err := whereLine(where)
	if err != nil {
		return nil, err
	}
	return grammar.Parse("--where", fmt.Appendf(line, "name = 'draft'\nsource = '%s'\nversion = 2\nselect = { at = '.offset' }\n", source))
}

func whereLine(where string) ([]byte, error) {
	if strings.ContainsFunc(where, func(r rune) bool { return r == '\'' || !unicode.IsPrint(r) }) {
		return toml.Marshal(map[string]string{"where": where})
	}
	return fmt.Appendf(nil, "where = '%s'\n", where), nil
}

const savedFilter = `name = "%s"
source = "%s"
version = %d
%s
# Add a line for each column, such as: contract = '.contract_id'
[select]
`

func saveDraft(path string, draft *grammar.Filter) error {
	line, err := whereLine(draft.Where.Text)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if draft.From == grammar.FromScan {
		line = append([]byte("from = \"scan\"\n"), line...)
	}
	_, err = fmt.Fprintf(file, savedFilter, nameAfter(path), draft.Source, draft.Version, line)
	return errors.Join(err, file.Close())
}

// nameAfter makes a valid filter name out of a file's name.
func nameAfter(path string) string {
	const maxName = 63
	base := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	name := strings.Join(regexp.MustCompile(`[a-z0-9]+`).FindAllString(base, -1), "_")
	if name == "" || name[0] <= '9' {
		name = strings.TrimSuffix("filter_"+name, "_")
	}
	return name[:min(len(name), maxName)]
}

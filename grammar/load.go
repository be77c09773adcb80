package grammar

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/diagnostic"
)

// Load reads one filter file, or the *.toml files of a folder in the order of
// their names, leaving out hidden files and subfolders. If any is invalid, the
// error is a [Diagnostics] with the errors and warnings of them all.
func Load(path string) ([]*Filter, error) {
	paths, err := filterPaths(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	var filters []*Filter
	var found Diagnostics
	owners := map[string]string{}
	for _, path := range paths {
		filter, problems := loadFile(path)
		filters, found = append(filters, filter), append(found, problems...)
		if owner, taken := owners[filter.Name]; taken {
			found = append(found, filter.ErrorAtKey("name", "the name `%s` is already used by %s", filter.Name, owner).
				Suggest("Give each filter a name of its own."))
		} else if filter.Name != "" {
			owners[filter.Name] = path
		}
	}
	if err := found.Err(); err != nil {
		return nil, err
	}
	return filters, nil
}

// Parse reads a filter from the contents of a file; path only names it in
// messages. The error is a [Diagnostics] with every error and warning.
func Parse(path string, data []byte) (*Filter, error) {
	filter, found := readFilter(path, data)
	if err := found.Err(); err != nil {
		return nil, err
	}
	return filter, nil
}

func filterPaths(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && filepath.Ext(name) == ".toml" && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(path, name))
		}
	}
	return paths, err
}

func loadFile(path string) (*Filter, Diagnostics) {
	data, err := readBounded(path)
	if err != nil {
		return &Filter{Path: path}, unreadable(path, err)
	}
	filter, found := readFilter(path, data)
	if name := filepath.Base(path); found.Err() != nil && filter.Name == "" && (name == "cindex.toml" || name == "cinder.toml") {
		found = Diagnostics{diagnostic.New(path, "this is named like the configuration, and is not a filter", "Keep filters in a folder of their own, and name that folder.")}
	}
	return filter, found
}

// readBounded reads just enough to tell that a file is too large.
func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	return data, errors.Join(err, file.Close())
}

func unreadable(path string, err error) Diagnostics {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return Diagnostics{diagnostic.New(path, fmt.Sprintf("cannot read filters: %v", err), "Name a filter file, or a folder of *.toml files.")}
}

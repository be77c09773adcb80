package grammar

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/diagnostic"
)

// Load reads one filter file, or the *.toml files of a folder and its subfolders in the order
// of their paths, leaving out what is hidden. If any is invalid, the
// error is a [Diagnostics] with the errors and warnings of them all.
func Load(path string) ([]*Filter, error) {
	paths, err := Paths(path)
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

// Paths lists the files that Load reads.
func Paths(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	return pathsBelow(path, []fs.FileInfo{info})
}

// pathsBelow follows links to folders, except those that lead back to one of the folders that it is inside.
func pathsBelow(folder string, inside []fs.FileInfo) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch info, err := os.Stat(path); {
		case strings.HasPrefix(entry.Name(), "."):
		case err != nil || !info.IsDir():
			if filepath.Ext(path) == ".toml" {
				paths = append(paths, path)
			}
		case !slices.ContainsFunc(inside, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }):
			below, err := pathsBelow(path, append(inside, info))
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		}
	}
	return paths, nil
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
		path, err = cause.Path, cause.Err
	}
	return Diagnostics{diagnostic.New(path, fmt.Sprintf("cannot read filters: %v", err), "Name a filter file, or a folder of *.toml files.")}
}

// Package folder reads and appends to a folder of tern migrations, with its lock file and tern.conf.
package folder

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/migrate/internal/script"
)

// ConfigName is tern's configuration file.
const ConfigName = "tern.conf"

var (
	//go:embed tern.conf
	config []byte
	// publicConfig is the tern.conf of folders whose version table is still in schema public.
	//go:embed tern_public.conf
	publicConfig string
)

// ternName is how tern recognises a migration.
var ternName = regexp.MustCompile(`^([0-9]+)_.+\.sql$`)

// File is a migration and its name in the folder.
type File struct {
	Name string
	script.Migration
}

// Read returns the migrations of a folder in order, having checked that none is
// missing, edited or from another branch. A folder that does not exist has none.
func Read(path string) ([]File, error) {
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []File
	for _, entry := range entries {
		if !entry.IsDir() && ternName.MatchString(entry.Name()) {
			file, err := readFile(path, entry.Name())
			if err != nil {
				return nil, fmt.Errorf("%s: %w", filepath.Join(path, entry.Name()), err)
			}
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return a.Number - b.Number })
	if err := checkChain(files); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return files, checkLock(path, files)
}

func readFile(path, name string) (File, error) {
	text, err := os.ReadFile(filepath.Join(path, name))
	if err != nil {
		return File{}, err
	}
	migration, err := script.Read(string(text))
	if err != nil {
		return File{}, err
	}
	if number, _ := strconv.Atoi(ternName.FindStringSubmatch(name)[1]); number != migration.Number {
		return File{}, fmt.Errorf("it was written as migration %d and cannot be renumbered; delete it and compile again", migration.Number)
	}
	return File{name, migration}, nil
}

func checkChain(files []File) error {
	var previous File
	for _, file := range files {
		switch {
		case file.Number == previous.Number:
			return fmt.Errorf("%s and %s have the same number, as after merging two branches; "+
				"delete the one that no database has applied, and compile again", previous.Name, file.Name)
		case file.Number != previous.Number+1:
			return fmt.Errorf("migration %d is missing before %s; restore it", previous.Number+1, file.Name)
		case file.Previous != previous.Hash:
			return fmt.Errorf("%s follows another migration than %s; delete it if no database has applied it, and compile again",
				file.Name, previous.Name)
		}
		previous = file
	}
	return nil
}

// Add writes a new migration. It never overwrites one.
func Add(path, name, text string) error {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	// tern ignores the temporary name, so it never sees half a file.
	temporary := filepath.Join(path, "."+name+".tmp")
	if err := os.WriteFile(temporary, []byte(text), 0o666); err != nil {
		return err
	}
	return os.Rename(temporary, filepath.Join(path, name))
}

// Settle writes the lock file for files, and tern.conf if the folder has none, or an earlier one that nobody has edited.
func Settle(path string, files []File) error {
	found, err := os.ReadFile(filepath.Join(path, ConfigName))
	if errors.Is(err, fs.ErrNotExist) || slices.Equal(strings.Fields(string(found)), strings.Fields(publicConfig)) {
		if err := os.WriteFile(filepath.Join(path, ConfigName), config, 0o666); err != nil {
			return err
		}
	}
	return writeLock(path, files)
}

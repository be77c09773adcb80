package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"
)

const (
	lockName    = "cindex.lock"
	lockVersion = 1
)

// lock names the folder's last migration. The files chain to each other by hash,
// so this is what shows that the end of the chain is gone, and what makes two
// branches that each add a migration conflict.
type lock struct {
	Version   int    `toml:"version"`
	Migration int    `toml:"migration"`
	Hash      string `toml:"hash"`
}

// checkLock accepts a folder with no lock, which is how one begins from a printed migration.
func checkLock(path string, files []File) error {
	name := filepath.Join(path, lockName)
	var held lock
	_, err := toml.DecodeFile(name, &held)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("%s: %w; after a merge conflict, delete it and compile again", name, err)
	case held.Version > lockVersion:
		return fmt.Errorf("%s: a newer cindex wrote it (version %d): upgrade cindex", name, held.Version)
	case held.Migration < 1 || held.Migration > len(files) || files[held.Migration-1].Hash != held.Hash:
		return fmt.Errorf("%s: migration %d is missing or was replaced; restore it, or delete %s if no database has applied it",
			path, held.Migration, lockName)
	}
	return nil
}

func writeLock(path string, files []File) error {
	last := files[len(files)-1]
	body, err := toml.Marshal(lock{Version: lockVersion, Migration: last.Number, Hash: last.Hash})
	if err != nil {
		return err
	}
	text := append([]byte("# Written by `cindex compile`. Commit it with the migrations.\n"), body...)
	name := filepath.Join(path, lockName)
	if current, err := os.ReadFile(name); err == nil && bytes.Equal(current, text) {
		return nil
	}
	return os.WriteFile(name, text, 0o666)
}

package migrate

import (
	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/sqlgen"
)

// Installed returns, by name, the indexes that a folder's migrations leave installed.
func Installed(path string) (map[string]sqlgen.Entry, error) {
	files, err := folder.Read(path)
	if err != nil {
		return nil, err
	}
	entries := map[string]sqlgen.Entry{}
	for _, file := range files {
		for _, name := range file.Plan.Remove {
			delete(entries, name)
		}
		for _, step := range file.Plan.Install {
			entries[step.Index.Name] = step.Index
		}
	}
	return entries, nil
}

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cindex-project/cindex/compiler"
)

func writeDARFilters(in *invocation) error {
	dar, err := compiler.LoadDAR(in.line.Args().First())
	if err != nil {
		return err
	}
	files, err := dar.Filters()
	if err != nil {
		return err
	}
	folder := in.line.Args().Get(1)
	due, differing, err := dueFilters(folder, files)
	if err != nil {
		return err
	}
	if len(differing) > 0 && !in.line.Bool("force") {
		return fmt.Errorf("nothing was written, because these files differ from what the DAR gives; choose another folder, or replace them with --force:\n  %s",
			strings.Join(differing, "\n  "))
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, file := range due {
		if err := os.WriteFile(filterPath(folder, file), []byte(file.Text), 0o644); err != nil {
			return err
		}
		fmt.Println("wrote", filterPath(folder, file))
	}
	_, err = fmt.Printf("%d written, %d unchanged\n", len(due), len(files)-len(due))
	return err
}

func filterPath(folder string, file compiler.FilterFile) string {
	return filepath.Join(folder, file.Name+".toml")
}

// dueFilters returns the files that the folder lacks or has otherwise, and the paths of the latter.
func dueFilters(folder string, files []compiler.FilterFile) (due []compiler.FilterFile, differing []string, err error) {
	asSaved := strings.NewReplacer("\r\n", "\n", "\ufeff", "")
	for _, file := range files {
		switch present, err := os.ReadFile(filterPath(folder, file)); {
		case errors.Is(err, fs.ErrNotExist):
			due = append(due, file)
		case err != nil:
			return nil, nil, err
		case asSaved.Replace(string(present)) != file.Text:
			due, differing = append(due, file), append(differing, filterPath(folder, file))
		}
	}
	return due, differing, nil
}

package apply

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/migrate/internal/script"
)

// Pending is a migration that the database lacks.
type Pending struct {
	File string
	// Costs are the lines that head the file, and then the size in this database of each index that it touches.
	Costs []string
}

// Due lists what Apply would apply, and fails where Apply would refuse the folder. It only reads.
func (t Target) Due(ctx context.Context) (due []Pending, err error) {
	err = t.withFiles(ctx, func(s *session) error {
		return s.reading(ctx, func(tx pgx.Tx) (err error) {
			due, err = s.due(ctx, tx)
			return err
		})
	})
	return due, err
}

func (s *session) reading(ctx context.Context, work func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, s.conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, work)
}

func (s *session) due(ctx context.Context, tx pgx.Tx) (due []Pending, err error) {
	hashes, err := appliedHashes(ctx, tx)
	if err == nil {
		err = s.checkChain(hashes)
	}
	if err != nil {
		return nil, err
	}
	found, err := installedCatalog(ctx, s.conn)
	if err != nil {
		return nil, err
	}
	if len(hashes) == len(s.files) {
		return nil, found.Check()
	}
	indexes, err := installedIndexes(ctx, tx, found)
	for i := len(hashes); i < len(s.files); i++ {
		due = append(due, Pending{s.files[i].Name, append(heading(s.scripts[i].UpSQL), sizes(s.files[i].Plan, indexes)...)})
	}
	return due, err
}

// heading returns the comment that opens a migration, without its title.
func heading(text string) (lines []string) {
	_, text, _ = strings.Cut(text, "\n")
	for line := range strings.Lines(text) {
		words, comment := strings.CutPrefix(line, "--")
		if !comment {
			break
		}
		if words = strings.TrimSpace(words); words != "" {
			lines = append(lines, words)
		}
	}
	return lines
}

func sizes(plan script.Plan, indexes map[string]index) (lines []string) {
	names := slices.Clone(plan.Remove)
	for _, step := range plan.Upgrade {
		if indexes[step.Index.Name].Serving == step.Index.Definition {
			names = append(names, step.Index.Name)
		}
	}
	for _, step := range plan.Install {
		names = append(names, step.Index.Name)
	}
	for _, name := range names {
		if has, known := indexes[name]; known {
			lines = append(lines, fmt.Sprintf("Rows of %s in this database: %d.", name, has.Documents))
		}
	}
	return lines
}

package apply

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/migrate/internal/diff"
	"github.com/cindex-project/cindex/migrate/internal/script"
	"github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// An index is how one stands in the database.
type index struct {
	Entry catalog.Entry
	// Serving is the definition that answers now, and Documents its rows.
	Serving   string
	Documents int64
	Removed   bool
}

func installedIndexes(ctx context.Context, tx pgx.Tx, found installation) (indexes map[string]index, err error) {
	if found.Version > 0 {
		err = tx.QueryRow(ctx, statement("indexes")).Scan(&indexes)
	}
	return indexes, err
}

// Reconcile brings a database that has applied other migrations to where the folder ends, in one transaction, and says what
// became of each index. The folder's files are not replayed, since an earlier version of a filter would undo what both
// branches agree on. It does nothing, and returns nil, if Apply can do the work. With dryRun it only reads.
func (t Target) Reconcile(ctx context.Context, dryRun bool) (changes []string, err error) {
	err = t.withFiles(ctx, func(s *session) error {
		if dryRun {
			return s.reading(ctx, func(tx pgx.Tx) (err error) {
				changes, err = s.differences(ctx, tx)
				return err
			})
		}
		return s.locked(ctx, func(tx pgx.Tx) (err error) {
			if _, _, err = s.lockVersion(ctx, tx); err != nil {
				return err
			}
			if changes, err = s.differences(ctx, tx); err != nil || changes == nil {
				return err
			}
			return s.converge(ctx, tx)
		})
	})
	if err != nil {
		return nil, err
	}
	return changes, nil
}

func (s *session) differences(ctx context.Context, tx pgx.Tx) (changes []string, err error) {
	found, err := installedCatalog(ctx, s.conn)
	if err != nil {
		return nil, err
	}
	hashes, err := appliedHashes(ctx, tx)
	otherBase := found.Digest != sqlgen.BaseDigest()
	// This build cannot finish an upgrade to an earlier base, so it goes straight to its own.
	if stuck := found.upgrading() && otherBase; err != nil || s.checkChain(hashes) == nil && !stuck {
		return nil, err
	}
	last := s.files[len(s.files)-1]
	if last.Plan.Routines != sqlgen.BaseDigest() {
		return nil, fmt.Errorf("%s was written by another version of cindex: run `cindex compile FILTERS %[1]s` first", s.Folder)
	}
	indexes, err := installedIndexes(ctx, tx, found)
	if err != nil {
		return nil, err
	}
	if otherBase || !found.Open {
		changes = append(changes, "cindex's catalog and routines are upgraded, and each index with them.")
	}
	wanted := diff.Declared(s.files)
	renames, indexes := underFolderNames(indexes, wanted)
	for _, name := range slices.Sorted(maps.Keys(renames)) {
		changes = append(changes, fmt.Sprintf("%s is renamed to %s.", name, renames[name]))
	}
	for _, name := range unwanted(indexes, wanted) {
		changes = append(changes, fmt.Sprintf("%s is removed: it stops refreshing, and keeps its rows (%d) until `cindex drop %[1]s`.", name, indexes[name].Documents))
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		changes = append(changes, fmt.Sprintf("%s %s.", name, indexes[name].fate(wanted[name])))
	}
	return append(changes, fmt.Sprintf("The database's migrations become this folder's, up to %s.", last.Name)), nil
}

// fate says what installing an entry does to the index, which is zero if the database has none of that name.
func (i index) fate(entry catalog.Entry) string {
	switch i.Serving {
	case "":
		return "is added: the next refresh fills it from PQS"
	case entry.Definition:
		return fmt.Sprintf("keeps its rows (%d)", i.Documents)
	}
	return fmt.Sprintf("differs: it is rebuilt beside the version that the database has, whose rows (%d) are kept", i.Documents)
}

// unwanted names the indexes that the database refreshes and the folder does not have.
func unwanted(indexes map[string]index, wanted map[string]catalog.Entry) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(indexes)), func(name string) bool {
		_, kept := wanted[name]
		return kept || indexes[name].Removed
	})
}

func (s *session) converge(ctx context.Context, tx pgx.Tx) error {
	found, err := installedCatalog(ctx, s.conn)
	if err == nil && found.Digest != sqlgen.BaseDigest() {
		err = runUnfiled(ctx, tx, script.Plan{}, sqlgen.Base(found.Version))
	}
	if err == nil {
		err = s.finishUpgrade(ctx, tx)
	}
	if err == nil {
		err = s.installDeclared(ctx, tx, found)
	}
	if err != nil {
		return err
	}
	hashes := make([]string, len(s.files))
	for i, file := range s.files {
		hashes[i] = file.Hash
	}
	if _, err = tx.Exec(ctx, statement("adopt"), hashes); err == nil {
		_, err = tx.Exec(ctx, "UPDATE "+s.table+" SET version = $1", len(hashes))
	}
	return err
}

// installDeclared gives the database the indexes that the folder ends with, and removes the others.
func (s *session) installDeclared(ctx context.Context, tx pgx.Tx, found installation) error {
	indexes, err := installedIndexes(ctx, tx, found)
	if err != nil {
		return err
	}
	wanted := diff.Declared(s.files)
	renames, indexes := underFolderNames(indexes, wanted)
	// A migration removes before it renames, so the renames have one of their own.
	if err := runUnfiled(ctx, tx, script.Plan{Rename: renames}); err != nil {
		return err
	}
	plan := script.Plan{Remove: unwanted(indexes, wanted)}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if has := indexes[name]; !has.Removed && reflect.DeepEqual(has.Entry, wanted[name]) {
			continue
		}
		compiled, err := s.Recompile(wanted[name])
		if err != nil {
			return err
		}
		plan.Install, parts = append(plan.Install, script.Step{Index: compiled.Entry}), append(parts, compiled.SQL)
	}
	return runUnfiled(ctx, tx, plan, parts...)
}

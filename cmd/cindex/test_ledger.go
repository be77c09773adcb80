package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/cindex-project/cindex/cmd/internal/sandbox"
	"github.com/cindex-project/cindex/cmd/internal/trial"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
)

// runLedgerTest takes a ledger through every index, rollup and view, in a private database.
func runLedgerTest(ctx context.Context, in *invocation) error {
	compiled, err := in.compileQuietly()
	if err != nil {
		return err
	}
	if in.warn(compiled.Warnings); len(compiled.Indexes) == 0 {
		return fmt.Errorf("%s has no filter to test", in.filtersPath())
	}
	for _, filter := range compiled.Filters {
		if filter.From == grammar.FromScan {
			return fmt.Errorf("%s reads Scan, and a ledger file stands for PQS: test such a filter on a file of records", filter.Path)
		}
	}
	ledger := in.line.String("ledger")
	return sandbox.Run(ctx, func(box *sandbox.Sandbox) error {
		if err := box.Load(ctx, ledger); err != nil {
			return err
		}
		if _, err := box.Install(ctx, compiled.Indexes); err != nil {
			return err
		}
		database, err := runtime.Open(ctx, runtime.Options{URL: box.URL, Params: in.config.Params})
		if err != nil {
			return err
		}
		defer database.Close()
		if err := database.Refresh(ctx, runtime.RefreshOptions{}); err != nil {
			return err
		}
		return in.checkTables(ctx, database, runtime.Planned(compiled.Indexes))
	})
}

// checkTables reads every table before it writes any file.
func (in *invocation) checkTables(ctx context.Context, database *runtime.Database, tables []*runtime.Served) error {
	folder, ledger := in.line.String("expect"), in.line.String("ledger")
	results, paths := make([]trial.Result, len(tables)), make([]string, len(tables))
	for i, table := range tables {
		var err error
		if paths[i] = filepath.Join(folder, table.Name+".jsonl"); sameFile(paths[i], ledger) {
			return fmt.Errorf("%s is the ledger, and would be the rows of %s too: keep those in a folder of their own", ledger, table.Name)
		} else if results[i], err = in.readTable(ctx, database, table); err != nil {
			return err
		}
	}
	var failures []error
	if in.line.Bool("update") {
		failures = append(failures, os.MkdirAll(folder, 0o755))
	}
	for i, table := range tables {
		if name := in.filterName(); name == "" || name == table.Name || name == table.RollupOf {
			failures = append(failures, in.checkExpected(paths[i], results[i]))
		}
	}
	files, _ := os.ReadDir(folder) // A folder that cannot be read has failed above.
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		if filepath.Ext(path) == ".jsonl" && !slices.Contains(paths, path) && !sameFile(path, ledger) && isFolder(in.filtersPath()) {
			failures = append(failures, fmt.Errorf("%s is the file of no index, rollup or view: delete it, or restore its filter", path))
		}
	}
	return errors.Join(failures...)
}

func (in *invocation) readTable(ctx context.Context, database *runtime.Database, table *runtime.Served) (trial.Result, error) {
	export, err := database.Export(ctx, table.Name, runtime.Request{})
	if err != nil {
		return trial.Result{}, err
	}
	defer export.Close(ctx)
	if export.Rejected > 0 && table.HoldsRecords() {
		in.notify(slog.LevelWarn, fmt.Sprintf("%s: warning: records that were skipped: %d", table.Name, export.Rejected))
	}
	var lines bytes.Buffer
	if err := export.Write(ctx, &lines, runtime.NDJSON); err != nil {
		return trial.Result{}, err
	}
	result := trial.Result{Lines: lines.Bytes(), Key: table.Key, Name: table.Name}
	if table.HoldsRecords() {
		result.Key = nil
	}
	result.Documents, err = trial.ReadObjects(&lines, table.Name)
	return result, err
}

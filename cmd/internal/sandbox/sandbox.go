// Package sandbox is a private PostgreSQL that lasts as long as one command, with a local store and some filters in it.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/migrate"
	"github.com/cindex-project/cindex/runtime"
	"github.com/cindex-project/cindex/runtime/cluster"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Sandbox is a running one.
type Sandbox struct {
	// URL connects as its superuser, and holds the password.
	URL   string
	Store *runtime.Store

	history migrate.Scratch
}

// Run starts one for use, and removes it afterwards.
func Run(ctx context.Context, use func(*Sandbox) error) (err error) {
	data, err := os.MkdirTemp("", "cindex-postgres-")
	if err != nil {
		return fmt.Errorf("create a folder for PostgreSQL: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(data)) }()
	server, err := cluster.Open(ctx, data)
	if err != nil {
		return err
	}
	// Nothing in it has to outlast the command.
	if err := server.Start(ctx, map[string]string{"fsync": "off", "full_page_writes": "off", "jit": "off"}); err != nil {
		return err
	}
	defer server.Stop()
	s := &Sandbox{URL: server.URL()}
	if s.Store, err = runtime.OpenStore(ctx, s.URL, runtime.StoreOptions{}); err != nil {
		return err
	}
	defer s.Store.Close()
	return use(s)
}

// Load appends a ledger file to the store.
func (s *Sandbox) Load(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	result, err := s.Store.IngestFile(ctx, file, runtime.IngestOptions{Name: path})
	if err == nil && result.Transactions == 0 {
		return fmt.Errorf("%s has no transaction: `cindex record` writes a ledger file", path)
	}
	return err
}

// Install brings the database to some indexes, or fails and leaves it as it was. It returns the names of those that changed.
func (s *Sandbox) Install(ctx context.Context, indexes []catalog.Compiled) (changed []string, err error) {
	conn, err := runtime.Options{URL: s.URL}.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	changed, err = s.history.Install(ctx, conn, indexes, compiler.Recompile)
	if err != nil && strings.Contains(err.Error(), "--remove") {
		err = fmt.Errorf("%w\nHere, delete its file instead, and save the new one a moment later", err)
	}
	return slices.Sorted(slices.Values(changed)), err
}

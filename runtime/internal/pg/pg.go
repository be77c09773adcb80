// Package pg opens connection pools, checks that the catalog is one that
// this build understands, and tells passing failures from lasting ones.
package pg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// readOnly is the SQLSTATE of a write in a read-only transaction.
const readOnly = "25006"

// ErrNotInstalled means that no cindex migration has been applied to the database.
var ErrNotInstalled = errors.New("cindex is not installed in this database: run `cindex compile`, then `tern migrate` or `cindex migrate`")

// Querier is a pool, a connection or a transaction.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// CheckCatalog fails unless the database holds an open catalog of this build's version.
func CheckCatalog(ctx context.Context, db Querier) error {
	var installed catalog.Installed
	err := db.QueryRow(ctx, catalog.InstalledSQL).Scan(&installed)
	switch {
	case Code(err) == "42P01":
		return ErrNotInstalled
	case err != nil:
		return fmt.Errorf("reading cindex's catalog: %w", err)
	}
	return installed.Check()
}

// Code returns the SQLSTATE of a server error, or "".
func Code(err error) string {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Code
	}
	return ""
}

// Passing reports whether the same work may succeed if it is tried again: after
// a deadlock, a lock timeout, a lost connection, a server restart or a failover.
func Passing(err error) bool {
	if code := Code(err); code != "" {
		class := code[:2]
		return class == "40" || class == "08" || class == "57" || code == "55P03" || code == "53300" || code == readOnly
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || pgconn.SafeToRetry(err) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

// Explain rewrites an error that the catalog's routines raised for a user as their message and hint.
func Explain(err error) error {
	server, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok || server.Code != catalog.Refused && server.Code != catalog.WrongVersion:
		return err
	case server.Hint == "":
		return errors.New(server.Message)
	}
	return fmt.Errorf("%s. %s", server.Message, server.Hint)
}

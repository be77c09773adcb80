// Package catalog tells readers which indexes are served, where their rows are
// and which columns they have.
package catalog

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

// Type is the PostgreSQL type of a column.
type Type string

// The types that a column can have.
const (
	Numeric   Type = "numeric"
	Bigint    Type = "bigint"
	Integer   Type = "integer"
	Time      Type = "timestamptz"
	Text      Type = "text"
	Boolean   Type = "boolean"
	JSON      Type = "jsonb"
	TextArray Type = "text[]"
)

// Column is one column of an index.
type Column struct {
	// Name is what users say, and SQLName what PostgreSQL holds.
	Name    string `json:"name"`
	SQLName string `json:"sql_name"`
	Type    Type   `json:"type"`
	NotNull bool   `json:"not_null"`
}

// Relation leads from a document to the documents of another index, or of a rollup.
type Relation = contract.Relation

// Index is one served generation of an index, a view or a rollup. It is shared, and never changed once read.
type Index struct {
	Name       string
	Generation int
	// Shape is zero for a rollup.
	Shape   contract.Shape
	Objects contract.Objects
	Columns []Column
	// Key names the columns that order rows uniquely. Those of a rollup or a view may be null, and one with none has one row.
	Key       []string
	Relations []Relation
	// Ordered lists the first columns of each database index that goes on in the order of Key.
	Ordered [][]string
	// Leading names the first column of each of those, and of the database indexes that hold no order.
	Leading []string
	// RollupOf names the index that a rollup sums up, and is empty for an index.
	RollupOf string
	// View is set for a SQL view.
	View *contract.View
	// VisibleTo is the column of a rollup or a view that names the party which may read a row.
	VisibleTo string
	// Public is set when every caller may see every row, because the source is Scan.
	Public bool
	// Revision changes whenever any field above does.
	Revision string
	// Offset is where the cursor stood when the entry was read: nil before the first refresh.
	Offset *int64
}

// HoldsRecords reports whether the rows are the ledger's own, each with its place and its readers. Those of a view or a rollup are not.
func (i *Index) HoldsRecords() bool { return i.Shape.Records != "" }

var wordStart = regexp.MustCompile(`(^|_)[a-z]`)

// TypeName is the stem of the index's types in GraphQL and OpenAPI. Different indexes have different ones.
func (i *Index) TypeName() string {
	return wordStart.ReplaceAllStringFunc(i.Name, func(start string) string { return strings.ToUpper(strings.TrimPrefix(start, "_")) })
}

// HasPast reports whether it can be read as of an offset, as all but a view can.
func (i *Index) HasPast() bool { return i.View == nil }

// Source names the source whose offsets the rows have.
func (i *Index) Source() string {
	if i.Public {
		return grammar.FromScan
	}
	return grammar.FromPQS
}

// Computed reports whether it is a view that has no table.
func (i *Index) Computed() bool { return i.View != nil && !i.View.Stored() }

// Events lists the kinds of event that its rows give.
func (i *Index) Events() []contract.Event {
	if i.View != nil && i.View.Silent {
		return nil
	}
	return i.Objects.Kinds()
}

// Kind is the filter's source, or "rollup".
func (i *Index) Kind() string { return cmp.Or(i.Shape.Name, "rollup") }

// Column finds a column by the name that users say.
func (i *Index) Column(name string) (Column, bool) {
	for _, column := range i.Columns {
		if column.Name == name {
			return column, true
		}
	}
	return Column{}, false
}

// ErrUnknown means that no index of that name is served.
var ErrUnknown = errors.New("no such index")

//go:embed served.sql
var servedSQL string

var indexName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// All reads every served index, ordered by name.
func All(ctx context.Context, db pg.Querier) ([]*Index, error) {
	return read(ctx, db, nil)
}

func one(ctx context.Context, db pg.Querier, name string) (*Index, error) {
	if !indexName.MatchString(name) {
		return nil, ErrUnknown
	}
	indexes, err := read(ctx, db, &name)
	if err != nil {
		return nil, err
	}
	if len(indexes) == 0 {
		return nil, ErrUnknown
	}
	return indexes[0], nil
}

func read(ctx context.Context, db pg.Querier, name *string) ([]*Index, error) {
	// A catalog of another version may have no such view, or mean something else by it.
	if err := pg.CheckCatalog(ctx, db); err != nil {
		return nil, err
	}
	rows, _ := db.Query(ctx, servedSQL, name) // CollectRows reports the error.
	indexes, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Index])
	if err != nil {
		return nil, fmt.Errorf("reading cindex's catalog: %w", err)
	}
	return indexes, nil
}

// Package catalog tells readers which indexes are served, where their rows are
// and which columns they have.
package catalog

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg"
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
type Relation struct {
	Name string `json:"name"`
	To   string `json:"to"`
	On   []Link `json:"on"`
}

// Link is a column of an index, and the column of a relation's target that must equal it.
type Link struct {
	Column string `json:"column"`
	Target string `json:"target"`
}

// Index is one served generation of an index or a rollup. It is shared, and never changed once read.
type Index struct {
	Name       string
	Kind       string
	Generation int
	// View is in schema cindex_internal, and holds the rows of other generations too.
	View    string
	Columns []Column
	// Key names the columns that order rows uniquely. A rollup's may be null, and one with none has one row.
	Key       []string
	Relations []Relation
	// Ordered lists the leading columns of each database index, besides the one on Key.
	Ordered [][]string
	// RollupOf names the index that a rollup sums up, and is empty for an index.
	RollupOf string
	// Public is set when every caller may see every row, because the source is Scan.
	Public bool
	// Revision changes whenever any field above does.
	Revision string
	// Offset is where the cursor stood when the entry was read: nil before the first refresh.
	Offset *int64
}

// Column finds a column by the name that users say.
func (i *Index) Column(name string) (Column, bool) {
	for _, column := range i.Columns {
		if column.Name == name {
			return column, true
		}
	}
	return Column{}, false
}

// AsOf names the function in cindex_internal that gives View's rows as they stood at an offset, if there is one.
func (i *Index) AsOf() (function string, ok bool) {
	return strings.TrimSuffix(i.View, "_rows") + "_as_of", i.Kind == "lifecycle" || i.Kind == "active"
}

// Scoped names the counterparts of View and AsOf that hold only the rows of the transaction's scope.
func (i *Index) Scoped() (view, asOf string) {
	id := strings.TrimSuffix(i.View, "_rows")
	return id + "_scoped", id + "_seen_at"
}

// ErrUnknown means that no index of that name is served.
var ErrUnknown = errors.New("no such index")

//go:embed relations.sql
var relationsSQL string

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
	rows, _ := db.Query(ctx, relationsSQL, name) // CollectRows reports the error.
	indexes, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Index])
	if err != nil {
		return nil, fmt.Errorf("reading cindex's catalog: %w", err)
	}
	return indexes, nil
}

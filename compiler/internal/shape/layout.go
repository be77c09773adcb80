package shape

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Reserved is a column that every index of a shape has.
type Reserved struct {
	catalog.Column
	// Nameable is set when `indexes`, rollups and relations may name it.
	Nameable bool
	// Value is what a record gives it. It is nil for a column that is filled as the row is stored.
	Value func(event read.Event) sql.Expr
	// OfAudience names the column of the table audiences that holds it, if the row does not.
	OfAudience string
	// Computed gives its value from the other columns, if the table does not hold it.
	Computed func(row Row) sql.Expr
	// ForRuntime keeps a hidden column in the views that the runtime reads.
	ForRuntime bool
	// packing is set when the table holds it in another form.
	packing *packing
}

func (r Reserved) isStored() bool { return r.OfAudience == "" && r.Computed == nil }

// A packing is a shorter form of a column. The value follows from the row alone, so a database index or a rollup can use it.
type packing struct {
	name, storedType string
	pack, unpack     func(value sql.Expr) sql.Expr
}

// Derived is a column of the table that users do not see.
type Derived struct {
	Name, Type string
	Value      func(row Row) sql.Expr
}

func packedID(name string) *packing {
	return &packing{
		name: name, storedType: "bytea",
		pack:   func(id sql.Expr) sql.Expr { return Fixed("pack_id", id) },
		unpack: func(packed sql.Expr) sql.Expr { return bytewise(Fixed("unpack_id", packed)) },
	}
}

// numberedTemplates bounds the tests that reading a row's template takes.
const numberedTemplates = 16

// packedTemplate holds a template that the where names as a number, and any other after an equals sign. The
// where is part of a definition's identity, so the numbers hold for good as long as this rule never changes.
func packedTemplate(where grammar.Node) *packing {
	var names []string
	grammar.Walk(where, func(node grammar.Node) bool {
		if literal, ok := node.(*grammar.Literal); ok && literal.Kind == grammar.LiteralString && !strings.ContainsRune(literal.Value, 0) {
			if parts := strings.Split(literal.Value, ":"); len(parts) >= 3 && !slices.Contains(names, strings.Join(parts[:3], ":")) {
				names = append(names, strings.Join(parts[:3], ":"))
			}
		}
		return true
	})
	if names == nil {
		return nil
	}
	var numbers, texts []sql.When
	for i, name := range names[:min(len(names), numberedTemplates)] {
		number := sql.String(strconv.Itoa(i + 1))
		numbers, texts = append(numbers, sql.When{If: sql.String(name), Then: number}), append(texts, sql.When{If: number, Then: sql.String(name)})
	}
	return &packing{
		name: "_template", storedType: StoredType("text"),
		pack: func(name sql.Expr) sql.Expr {
			return sql.Case{Subject: name, Whens: numbers, Else: sql.Op("||", sql.String("="), name)}
		},
		unpack: func(packed sql.Expr) sql.Expr {
			return sql.Case{Subject: packed, Whens: texts, Else: sql.Fn("substr", packed, sql.Keyword("2"))}
		},
	}
}

func bytewise(text sql.Expr) sql.Expr { return sql.Postfix{Operand: text, Op: `COLLATE "C"`} }

// StoredType returns a column's type in a table. Text sorts by bytes, as it does in jq.
func StoredType(columnType string) string {
	if columnType == "text" {
		return `text COLLATE "C"`
	}
	return columnType
}

// recordColumns are the reserved columns of every index.
func (s *Shape) recordColumns() []Reserved {
	ofRecord := func(name string) func(read.Event) sql.Expr {
		return func(read.Event) sql.Expr { return bytewise(read.Column(name)) }
	}
	return []Reserved{
		{Column: catalog.Column{Name: "_offset", Type: "bigint", NotNull: true}, Nameable: true, Value: read.Event.Offset},
		{Column: catalog.Column{Name: "_node_id", Type: "integer", NotNull: true}, Value: read.Event.NodeID},
		{Column: catalog.Column{Name: "_effective_at", Type: "timestamptz"}, Nameable: true, Value: read.Event.EffectiveAt},
		{Column: catalog.Column{Name: "_transaction_id", Type: "text"}, Nameable: true, Value: transactionID, packing: packedID("_transaction")},
		{Column: catalog.Column{Name: "_contract_id", Type: "text", NotNull: true}, Nameable: true, Value: ofRecord("contract_id"), packing: packedID("_contract")},
		{Column: catalog.Column{Name: "_template_fqn", Type: "text", NotNull: true}, Nameable: true, Value: ofRecord("template_fqn"), packing: packedTemplate(s.Where)},
		{Column: catalog.Column{Name: "_readers", Type: "text[]", NotNull: true}, OfAudience: "readers"},
		{Column: catalog.Column{Name: "_observers", Type: "text[]", NotNull: true}, OfAudience: "observers"},
		{Column: catalog.Column{Name: lacks, Type: "text[]", Hidden: true}, ForRuntime: true, Value: func(read.Event) sql.Expr { return sql.Keyword("NULL::text[]") }},
	}
}

// lacks names the columns of a row that are null only because it was carried over from a version without them.
const lacks = "_lacks"

// position names the reserved columns that say where a row's latest record stood.
var position = []string{"_offset", "_node_id", "_effective_at", "_transaction_id"}

// keyByContract gives a shape one row for each contract.
func (s *Shape) keyByContract() {
	s.Traits.Records, s.Traits.Key, s.Traits.Order = "creates", []string{"_contract_id"}, []string{"_offset", "_node_id", "_contract_id"}
	s.TableKey, s.TableOrder = []string{catalog.KeyColumn}, []string{"_offset", "_node_id", catalog.TieColumn}
	s.Derived = []Derived{
		{catalog.KeyColumn, "bytea", func(row Row) sql.Expr { return Fixed("contract_key", row("_contract_id")) }},
		{catalog.TieColumn, "integer", func(row Row) sql.Expr { return Fixed("tie_break", row("_contract_id")) }},
	}
	s.Redacted = func(row, redaction Row) sql.Expr {
		return sql.Op("AND", sql.Op("=", row(catalog.KeyColumn), Fixed("contract_key", redaction("contract_id"))), sql.IsNull(redaction("offset")))
	}
}

func (s *Shape) packingOf(column string) *packing {
	for _, reserved := range s.Reserved {
		if reserved.Name == column {
			return reserved.packing
		}
	}
	return nil
}

// storedNames returns the names that the table has for some columns.
func (s *Shape) storedNames(columns ...string) (names []string) {
	for _, name := range columns {
		if p := s.packingOf(name); p != nil {
			name = p.name
		}
		names = append(names, name)
	}
	return names
}

// packColumn returns a column as the table holds it.
func (s *Shape) packColumn(name string, value sql.Expr) sql.Column {
	if p := s.packingOf(name); p != nil {
		return sql.Column{Value: p.pack(value), As: p.name}
	}
	return sql.Column{Value: value, As: name}
}

// Unpack returns a row of the table as users see it, but for its audience.
func (s *Shape) Unpack(stored Row) Row {
	return func(column string) sql.Expr {
		if p := s.packingOf(column); p != nil {
			return p.unpack(stored(p.name))
		}
		return stored(column)
	}
}

// fromTable gives a reserved column from the columns of the table, or nil if it is one of them.
func (s *Shape) fromTable(column Reserved) sql.Expr {
	switch {
	case column.Computed != nil:
		return column.Computed(Bare)
	case column.packing != nil:
		return s.Unpack(Bare)(column.Name)
	case column.OfAudience != "":
		audience := Alias("a")
		return sql.Subquery{Query: sql.Select{
			Columns: []sql.Column{{Value: audience(column.OfAudience)}}, From: []sql.Source{{Of: sql.Name{catalog.Schema, "audiences"}, As: "a"}},
			Where: sql.Op("=", audience("id"), Bare(catalog.AudienceColumn)),
		}}
	}
	return nil
}

// Pack returns the table's columns for a row that is given as users see it.
func (s *Shape) Pack(row Row, generation, audience sql.Expr) []sql.Column {
	columns := []sql.Column{{Value: generation, As: catalog.GenerationColumn}, {Value: audience, As: catalog.AudienceColumn}}
	for _, column := range s.Derived {
		columns = append(columns, sql.Column{Value: column.Value(row), As: column.Name})
	}
	for _, column := range s.Reserved {
		if column.isStored() {
			columns = append(columns, s.packColumn(column.Name, row(column.Name)))
		}
	}
	for _, column := range s.OwnColumns() {
		columns = append(columns, sql.Column{Value: row(column.Name), As: column.Name})
	}
	return columns
}

// OwnColumns returns the table's columns for those of the filter.
func (s *Shape) OwnColumns() (columns []sql.Definition) {
	for _, column := range s.Columns {
		columns = append(columns, sql.Definition{Name: column.Held(), Type: StoredType(column.Type)})
		if column.CreatedName != "" {
			columns = append(columns, sql.Definition{Name: column.CreatedName, Type: StoredType(column.Type), Comment: "The column above, as the create gave it."})
		}
	}
	return columns
}

// TableColumns returns the columns of the table. The widest fixed ones come first, so that none needs padding.
func (s *Shape) TableColumns() []sql.Definition {
	columns := []sql.Definition{{Name: catalog.AudienceColumn, Type: "bigint NOT NULL"}, {Name: catalog.GenerationColumn, Type: "integer NOT NULL"}}
	for _, column := range s.Derived {
		columns = append(columns, sql.Definition{Name: column.Name, Type: column.Type + " NOT NULL"})
	}
	for _, column := range s.Reserved {
		definition := sql.Definition{Name: column.Name, Type: StoredType(column.Type)}
		if column.packing != nil {
			definition = sql.Definition{Name: column.packing.name, Type: column.packing.storedType}
		}
		if column.NotNull {
			definition.Type += " NOT NULL"
		}
		if column.isStored() {
			columns = append(columns, definition)
		}
	}
	width := func(column sql.Definition) int {
		return map[string]int{"bigint": 8, "timestamptz": 8, "integer": 4, "boolean": 1}[strings.Fields(column.Type)[0]]
	}
	slices.SortStableFunc(columns, func(a, b sql.Definition) int { return cmp.Compare(width(b), width(a)) })
	return append(columns, s.OwnColumns()...)
}

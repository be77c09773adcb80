package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// A contract is one row, which its create makes and its archive changes. The
// row keeps where its create stood, so that it can be read or restored as it was.
func init() {
	shapes[grammar.SourceLifecycle] = lifecycle
	shapes[grammar.SourceActive] = active
}

const (
	archivedAt = "_archived_at_offset"
	// createKept is false when only the archive gave a document.
	createKept = "_create_kept"
	// absences lists the times when the contract was on none of the participant's synchronizers. The base keeps it.
	absences = "_absences"
)

// createPosition has, for each column of position, the one that keeps the create's value.
var createPosition = []string{"_created_at_offset", "_created_node_id", "_created_effective_at", "_created_transaction_id"}

// archiveColumns are the reserved columns that an archive sets.
var archiveColumns = append(slices.Clone(position), archivedAt)

var noOffset = sql.Cast{Value: sql.Keyword("NULL"), Type: "bigint"}

func unarchived(row Row) sql.Expr { return sql.IsNull(row(archivedAt)) }
func archived(row Row) sql.Expr   { return sql.NotNull(row(archivedAt)) }

// A contract that was only divulged is never seen to end, so it is not live.
func live(row Row) sql.Expr { return sql.Op("AND", unarchived(row), sql.Not(row("_divulged_only"))) }

func (s *Shape) holdContracts() {
	ofCreate := func(value func(read.Event) sql.Expr) func(read.Event) sql.Expr {
		return func(read.Event) sql.Expr { return value(read.Created) }
	}
	s.Reserved = append(s.recordColumns(),
		Reserved{Column: catalog.Column{Name: archivedAt, Type: "bigint"}, Nameable: true, Value: func(event read.Event) sql.Expr {
			if event == read.Archived {
				return event.Offset()
			}
			return noOffset
		}},
		Reserved{Column: catalog.Column{Name: "_divulged_only", Type: "boolean", NotNull: true}, Value: func(read.Event) sql.Expr {
			return sql.Fn("coalesce", read.Column("divulged_only"), sql.Keyword("false"))
		}},
		Reserved{Column: catalog.Column{Name: "_created_at_offset", Type: "bigint"}, Nameable: true, Value: ofCreate(read.Event.Offset)},
		Reserved{Column: catalog.Column{Name: "_created_node_id", Type: "integer"}, Value: ofCreate(read.Event.NodeID)},
		Reserved{Column: catalog.Column{Name: "_created_effective_at", Type: "timestamptz"}, Nameable: true, Value: ofCreate(read.Event.EffectiveAt)},
		Reserved{Column: catalog.Column{Name: "_created_transaction_id", Type: "text"}, Nameable: true, Value: ofCreate(transactionID), packing: packedID("_created_transaction")},
		Reserved{Column: catalog.Column{Name: "_live", Type: "boolean", NotNull: true}, Computed: live},
		Reserved{Column: catalog.Column{Name: absences, Type: "jsonb", Hidden: true}, Value: func(read.Event) sql.Expr { return sql.Keyword("NULL::jsonb") }},
		Reserved{Column: catalog.Column{Name: createKept, Type: "boolean", NotNull: true, Hidden: true}})
	s.keyByContract()
	s.Traits.EndedBy, s.Traits.Position, s.Traits.CreatePosition = archivedAt, s.storedNames(position...), s.storedNames(createPosition...)
	s.Counted = live
	s.Final = func(row Row) sql.Expr { return sql.Op("OR", archived(row), row("_divulged_only")) }
	s.MayReturn = func(row Row) sql.Expr { return sql.NotNull(Fixed("absence_at", row(absences), row("_offset"))) }
	s.Undo, s.End, s.AsOf = s.undoArchives(), s.endUnseen(), s.asOf
	s.Events = map[catalog.Event]func(Row) Version{
		catalog.Created:  s.created,
		catalog.Archived: func(row Row) Version { return Version{Where: archived(row)} },
	}
	s.EventIndexes = []catalog.DatabaseIndex{
		{Keys: "(_created_at_offset, _created_node_id, _tie)", ForEvents: true},
		{Keys: "(_offset, _node_id, _tie) WHERE " + sql.PrintExpr(archived(Bare)), ForEvents: true},
	}
}

// overwritten pairs each column that an archive overwrites with the one that keeps the create's value.
func (s *Shape) overwritten() (pairs [][2]string) {
	for i, name := range position {
		pairs = append(pairs, [2]string{name, createPosition[i]})
	}
	for _, column := range s.Columns {
		if column.CreatedName != "" {
			pairs = append(pairs, [2]string{column.Held(), column.CreatedName})
		}
	}
	return pairs
}

// created is a row as its create left it. That of a divulged contract is no event, unless
// the contract lived within a single transaction, which gives it the same mark.
func (s *Shape) created(row Row) Version {
	version := Version{
		Where: sql.Op("AND", row(createKept),
			sql.Op("OR", sql.Not(row("_divulged_only")), sql.Op("=", row(archivedAt), row("_created_at_offset")))),
		Values: map[string]sql.Expr{archivedAt: noOffset},
		Extra:  []sql.Column{{Value: row("_offset"), As: "_stored_offset"}},
	}
	for _, pair := range s.overwritten() {
		version.Values[pair[0]] = row(pair[1])
	}
	return version
}

func (s *Shape) asOf(row Row, offset sql.Expr) Version {
	settled := sql.Op("<=", row("_offset"), offset)
	created := sql.Op("AND", row(createKept), sql.Op("<=", row("_created_at_offset"), offset))
	version := Version{Where: sql.Op("OR", settled, created), Values: map[string]sql.Expr{archivedAt: sql.If(settled, row(archivedAt), nil)}}
	if s.Traits.HidesEnded {
		version.Where = sql.Op("AND", created, sql.Op("OR", unarchived(row), sql.Op(">", row(archivedAt), offset)))
	}
	for _, pair := range s.overwritten() {
		version.Values[pair[0]] = sql.If(settled, row(pair[0]), row(pair[1]))
	}
	absence := Fixed("absence_at", row(absences), offset)
	if s.Traits.HidesEnded {
		version.Where = sql.Op("AND", version.Where, sql.Op("OR", sql.IsNull(row(absences)), sql.IsNull(absence)))
		return version
	}
	for _, column := range s.Reserved {
		if slices.Contains(archiveColumns, column.Name) {
			member := sql.String(strings.TrimPrefix(strings.Replace(column.Name, archivedAt, "_offset", 1), "_"))
			version.Values[column.Name] = sql.Fn("coalesce", sql.Cast{Value: sql.Op("->>", absence, member), Type: column.Type}, version.Values[column.Name])
		}
	}
	return version
}

func (s *Shape) undoArchives() []sql.Step {
	update := sql.Update{
		Table: s.Table(), As: TableAlias, Set: []sql.Column{{Value: noOffset, As: archivedAt}},
		Where: sql.Op("AND", InGeneration(), sql.Op(">", Stored("_offset"), Point), Stored(createKept), sql.Op("<=", Stored("_created_at_offset"), Point)),
	}
	for _, pair := range s.overwritten() {
		names := s.storedNames(pair[:]...)
		update.Set = append(update.Set, sql.Column{Value: Stored(names[1]), As: names[0]})
	}
	return []sql.Step{{Statement: update}}
}

func (s *Shape) endUnseen() []sql.Step {
	archive := Alias("r")
	end := sql.Fn("greatest", Stored("_offset"), archive("offset"))
	return []sql.Step{{Statement: sql.Update{
		Table: s.Table(), As: TableAlias,
		Set: []sql.Column{
			{Value: end, As: "_offset"}, {Value: end, As: archivedAt}, {Value: archive("node_id"), As: "_node_id"},
			{Value: archive("effective_at"), As: "_effective_at"}, s.packColumn("_transaction_id", archive("transaction_id")),
		},
		From:  []sql.Source{{Of: sql.Fn("jsonb_populate_recordset", sql.Keyword("NULL::"+catalog.Schema+".ending"), Endings), As: "r"}},
		Where: sql.Op("AND", InGeneration(), sql.Op("=", Stored(catalog.KeyColumn), Fixed("contract_key", archive("contract_id")))),
	}}}
}

// archiveValues returns the values that an archive gives to its columns, each under the name that as makes of it.
func (s *Shape) archiveValues(as func(column string) string) (columns []sql.Column) {
	for _, column := range s.Reserved {
		if slices.Contains(archiveColumns, column.Name) {
			columns = append(columns, sql.Column{Value: column.Value(read.Archived), As: as(column.Name)})
		}
	}
	return columns
}

// An active index evaluates only creates, and hides a row once it is archived.
func active(s *Shape) {
	s.holdContracts()
	s.Shown, s.Traits.HidesEnded = unarchived, true
	s.Store = Store{
		Evaluated: []read.Event{read.Created},
		Insert: func(good sql.Expr) sql.Insert {
			return s.appendRows(good, map[string]sql.Expr{createKept: sql.Keyword("true")})
		},
		Then: []sql.Step{s.markArchives(nil)},
	}
}

// markArchives ends the live rows whose contracts the window archives, among the archives for which only holds.
// An archive is matched by its contract, so neither the where, nor a column, nor a redaction can leave a row live.
func (s *Shape) markArchives(only sql.Expr) sql.Step {
	archive := Alias("r")
	columns := append(s.archiveValues(func(name string) string { return name }),
		sql.Column{Value: Fixed("contract_key", read.Column("contract_id")), As: catalog.KeyColumn})
	update := sql.Update{
		Table: s.Table(), As: TableAlias, From: []sql.Source{{Of: sql.Name{"archived"}, As: "r"}}, Returning: []sql.Column{{Value: one}},
		Where: sql.Op("AND", InGeneration(), sql.Op("=", Stored(catalog.KeyColumn), archive(catalog.KeyColumn)), sql.Op("<", archive("_offset"), StopOffset),
			// As a test of the table alone, this would make the planner take a table with no
			// statistics for empty, and go through the window once for each of its rows.
			sql.Op("OR", unarchived(Stored), sql.IsNull(archive("_offset")))),
	}
	for _, name := range archiveColumns {
		update.Set = append(update.Set, s.packColumn(name, archive(name)))
	}
	var added sql.Expr = Added
	if s.Traits.HidesEnded {
		added = sql.Op("-", Added, sql.Subquery{Query: sql.Command("SELECT count(*) FROM ended")})
	}
	return sql.Step{Into: Added, Comment: "An archive ends its contract's row, which stays for rewinds and as_of.", Statement: sql.Select{
		With:    []sql.CTE{{Name: "archived", Query: s.Read(read.Archived).Every(columns, only), Materialized: true}, {Name: "ended", Query: update}},
		Columns: []sql.Column{{Value: added}},
	}}
}

// DescribesArchive reports whether PQS sets a field of a contract's records only when it is archived.
func DescribesArchive(field string) bool {
	return strings.HasPrefix(field, "archive") || field == "life_ix"
}

// differs reports whether a field can differ between a contract's create record and its archive record.
func differs(field string) bool {
	return DescribesArchive(field) || slices.Contains([]string{
		"event_type", "offset", "node_id", "witnesses", "transaction_id", "workflow_id", "record_time", "synchronizer_id",
	}, field)
}

// A lifecycle index evaluates archives too, and an archive's document replaces its create's.
func lifecycle(s *Shape) {
	itemsDiffer := slices.ContainsFunc(s.ItemFields, differs)
	s.SkipsArchives = itemsDiffer || slices.ContainsFunc(s.WhereFields, differs)
	// A contract's create and archive can then be kept under different names.
	switches := s.SkipsArchives && !s.Reach.OnePerContract
	alike := !s.SkipsArchives
	for i := range s.Columns {
		if switches || itemsDiffer || slices.ContainsFunc(s.ColumnFields[i], differs) {
			s.Columns[i].CreatedName, alike = fmt.Sprintf("_created_%d", i+1), false
		}
	}
	s.holdContracts()
	s.Traits.StoresArchives = true
	s.Store = Store{
		Evaluated: []read.Event{read.Created, read.Archived},
		Insert:    func(good sql.Expr) sql.Insert { return s.upsertRows(good, alike, switches) },
	}
	var unstored sql.Expr
	if alike {
		// An archive's document is always its create's, so a window with both evaluates only the
		// create, which takes the archive's position along. An archive beyond the window shows there too.
		s.Store.Carry, s.Store.Keep, s.Store.AlsoFailed = s.archiveValues(carried), notCarried, failedArchives
		unstored = read.Redacted
	}
	s.Store.Then = []sql.Step{s.completeCreates(), s.markArchives(unstored)}
}

// carried names the column in which a create carries its archive's value of a reserved one.
func carried(name string) string { return "_archive" + name }

// notCarried leaves out the archives that their creates carry. It tests no joined column, so that PQS skips its joins for them.
func notCarried(event read.Event) sql.Expr {
	if event != read.Archived {
		return nil
	}
	// This is null for an archive whose create PQS never saw.
	return sql.Postfix{Operand: sql.Op("?", TransactionIDs, transactionKey(read.Created)), Op: "IS NOT TRUE"}
}

// failedArchives gives the archives that failed creates carry. They need no answer of their own from gojq.
func failedArchives(failed sql.Select) sql.Select {
	values := map[string]sql.Expr{
		"offset": Document(carried("_offset")), "node_id": Document(carried("_node_id")), "event_type": sql.String(read.Archived),
	}
	failed.Columns = slices.Clone(failed.Columns)
	for i, column := range failed.Columns {
		if value := values[column.As]; value != nil {
			failed.Columns[i].Value = value
		}
	}
	failed.Where = sql.Op("AND", failed.Where, sql.Not(Deferred(Document("_failure"))), unarchived(Document), sql.Op("<=", Document(carried("_offset")), ToOffset))
	return failed
}

// latestDocuments gives each contract once: its latest document, with what its create said.
func (s *Shape) latestDocuments(good sql.Expr, carries bool) sql.Select {
	key := s.withItem([]string{"_contract_id"})
	// The contract's last document in this order is its create, if that was kept.
	ofCreate := func(value sql.Expr) sql.Expr {
		// Nulls sort last, and the frame reaches the end since PQS can give a record twice.
		return sql.Postfix{Operand: sql.Fn("last_value", value), Op: "OVER (PARTITION BY d." + strings.Join(key, ", d.") + " ORDER BY d._archived_at_offset ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)"}
	}
	values := map[string]sql.Expr{createKept: ofCreate(unarchived(Document))}
	for _, column := range s.Columns {
		values[column.CreatedName] = ofCreate(sql.If(unarchived(Document), Document(column.Held()), nil))
	}
	if carries {
		values[createKept] = unarchived(Document)
		for _, name := range archiveColumns {
			values[name] = sql.If(sql.Op("<", Document(carried("_offset")), Stop), Document(carried(name)), Document(name))
		}
	}
	latest := Document.With(values)
	query := sql.Select{
		DistinctOn: Document.All(key...), Columns: []sql.Column{{Value: Document(Spelling)}}, From: Documents, Where: good,
		OrderBy: append(Document.All(key...), Document(archivedAt)),
	}
	for _, column := range s.Reserved {
		if column.isStored() {
			query.Columns = append(query.Columns, sql.Column{Value: latest(column.Name), As: column.Name})
		}
	}
	for _, column := range s.OwnColumns() {
		query.Columns = append(query.Columns, sql.Column{Value: latest(column.Name), As: column.Name})
	}
	return query
}

// upsertRows writes each contract once. An archive whose create is already stored changes only what can differ.
func (s *Shape) upsertRows(good sql.Expr, carries, switches bool) sql.Insert {
	excluded, onlyArchive := Alias("excluded"), sql.Not(Stored(createKept))
	insert := sql.Insert{
		Into: s.Table(), As: TableAlias,
		Query:    sql.Select{Columns: s.packDocument(Alias("latest")), From: []sql.Source{{Of: sql.Subquery{Query: s.latestDocuments(good, carries)}, As: "latest"}}},
		Conflict: s.uniqueKey(),
		// A second archive follows only a reset that went unseen. The rebuild then tells readers that the first was undone.
		UpdateWhere: sql.Op("AND", archived(excluded), unarchived(Stored)),
		Returning: []sql.Column{
			{Value: sql.Op("OR", onlyArchive, sql.Op(">=", Stored("_created_at_offset"), FromOffset)), As: "is_new"},
			{Value: Stored("_effective_at")},
			{Value: sql.If(onlyArchive, Stored(catalog.KeyColumn), nil), As: "incomplete"},
		},
	}
	replaced := []string{archivedAt}
	for _, pair := range s.overwritten() {
		replaced = append(replaced, pair[0])
	}
	if switches {
		replaced = append(replaced, "_template_fqn")
	}
	for _, name := range s.storedNames(replaced...) {
		insert.Update = append(insert.Update, sql.Column{Value: excluded(name), As: name})
	}
	return insert
}

func (s *Shape) completeCreates() sql.Step {
	id := sql.Select{
		Columns: []sql.Column{{Value: Fixed("pack_id", sql.Name{"x", "transaction_id"})}},
		From:    []sql.Source{{Of: sql.Name{"transactions"}, As: "x"}},
		Where:   sql.Op("=", sql.Name{"x", "offset"}, Stored("_created_at_offset")),
	}
	return sql.Step{
		Comment: "An archive that found no stored create made its own row, which lacks the id of an earlier transaction.",
		If:      sql.NotNull(Incomplete),
		Statement: sql.Update{
			Table: s.Table(), As: TableAlias, Set: []sql.Column{{Value: sql.Subquery{Query: id}, As: "_created_transaction"}},
			Where: sql.Op("AND", InGeneration(), sql.Op("=", Stored(catalog.KeyColumn), sql.Fn("ANY", Incomplete)), sql.IsNull(Stored("_created_transaction"))),
		},
	}
}

package pqs

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
)

// A need is one of PQS's functions, a space, and a name or an asterisk. Every copy has this one.
const everyTransaction = "transactions *"

// A part is what one call of PQS gives, and the rows of the copy that hold it.
type part struct {
	need  string
	table store.Table
	// Name and Keys are SQL: the name to ask for or NULL, and a JSON object with the copy's key for each name that the rows can have.
	Name, Keys string
	// key is 0 if the part is all of its table.
	key int64
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// covered lists the types that some needs take in, with the templates and interfaces of their choices.
func covered(needs []string, known []store.Type) []store.Type {
	wanted := map[string]bool{}
	for _, t := range known {
		function := "creates "
		if t.Kind == "choice" {
			function = "exercises "
		}
		if slices.Contains(needs, function+"*") || slices.Contains(needs, function+t.Name) {
			wanted[t.Name] = true
			wanted[t.Owner()] = wanted[t.Owner()] || t.Kind == "choice"
		}
	}
	return slices.DeleteFunc(slices.Clone(known), func(t store.Type) bool { return !wanted[t.Name] })
}

// partsFor leaves out the names that PQS does not know, which have no records, and those that an asterisk takes in.
func partsFor(needs []string, keys map[string]int64) []part {
	parts := []part{{need: everyTransaction, table: store.Transactions}}
	for _, need := range needs {
		function, name, _ := strings.Cut(need, " ")
		table, ok := map[string]store.Table{"creates": store.Contracts, "exercises": store.Exercises}[function]
		p, own := part{need: need, table: table, Name: "NULL"}, keys
		if name != "*" {
			owner := store.Type{Name: name}.Owner()
			p.Name, p.key, own = quote(name), keys[name], map[string]int64{name: keys[name], owner: keys[owner]}
			ok = ok && p.key != 0 && !slices.Contains(needs, function+" *")
		}
		if spelt, _ := json.Marshal(own); ok { // Names and numbers always encode.
			p.Keys = quote(string(spelt))
			parts = append(parts, p)
		}
	}
	return parts
}

// query returns the source's rows of a span for one of the copy's tables. A stay that ends after the look's last transaction is still open.
func (p part) query(l *look, table store.Table, s span) string {
	return render(table.Name, struct {
		dialect
		part
		span
		Through int64
	}{l.dialect, p, s, l.Last})
}

// load copies those rows, and returns their number.
func (p part) load(ctx context.Context, change store.Change, l *look, table store.Table, s span) (int64, error) {
	if s.Count == 0 {
		return 0, nil
	}
	query := p.query(l, table, s)
	described, err := l.Conn().PgConn().Prepare(ctx, "", query, nil)
	if err != nil {
		return 0, err
	}
	var columns []string
	for _, field := range described.Fields {
		columns = append(columns, field.Name)
	}
	return change.Load(ctx, table, l, query, columns)
}

// held returns the FROM and WHERE of the copy's rows between two transaction numbers.
func (p part) held(first, last int64) string {
	rows := fmt.Sprintf("FROM %s WHERE %s BETWEEN %d AND %d", p.table.Name, p.table.Ix, first, last)
	if p.key != 0 {
		rows += fmt.Sprint(" AND tpe_pk = ", p.key)
	}
	return rows
}

// compared are the columns of each table that tell whether its rows are still PQS's. A payload changes only by a redaction.
var compared = map[store.Table]struct{ record, redaction string }{
	store.Transactions: {`ix, "offset", transaction_id`, "0"},
	store.Contracts:    {"tpe_pk, contract_id, create_event_pk, created_at_ix, archive_event_pk, archive_event_id, archived_at_ix, witnesses, divulged_only", "create_event_pk"},
	store.Exercises:    {"tpe_pk, contract_id, exercise_event_pk, exercised_at_ix, witnesses", "exercise_event_pk"},
}

// A fingerprint has a hash of some rows, and one of which are redacted.
type fingerprint struct{ records, redactions string }

func (p part) fingerprint(ctx context.Context, db pgx.Tx, from string) (f fingerprint, err error) {
	columns, redactions := compared[p.table], "0"
	if p.table != store.Transactions {
		redactions = "sum(hashint8extended(" + columns.redaction + ", 0)) FILTER (WHERE redaction_id IS NOT NULL)"
	}
	query := fmt.Sprintf(`SELECT concat(sum(hashtextextended(concat_ws(' ', %s) COLLATE "C", 0))), coalesce(%s, 0)::text %s`, columns.record, redactions, from)
	err = db.QueryRow(ctx, query, pgx.QueryExecModeExec).Scan(&f.records, &f.redactions)
	return f, err
}

// mend makes the copy's rows between two transaction numbers those of a span, which has all that PQS holds there.
// It reports whether they differed in more than redactions, and how many it copied. With anew it copies them even if they look the same.
func (p part) mend(ctx context.Context, change store.Change, l *look, first, last int64, s span, anew bool) (differed bool, copied int64, err error) {
	here, err := p.fingerprint(ctx, change, p.held(first, last))
	there := fingerprint{redactions: "0"}
	if err == nil && s.Count > 0 && here.records != "" {
		there, err = p.fingerprint(ctx, l, "FROM ("+p.query(l, p.table, s)+") AS rows")
	}
	if err != nil || here == there && here.records != "" && !anew {
		return false, 0, err
	}
	if _, err := change.Exec(ctx, "DELETE "+p.held(first, last), pgx.QueryExecModeExec); err != nil {
		return false, 0, err
	}
	copied, err = p.load(ctx, change, l, p.table, s)
	return here.records != there.records || here.records == "" && copied > 0, copied, err
}

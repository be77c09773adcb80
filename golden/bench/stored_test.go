package bench

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/cindex-project/cindex/grammar"
)

// stored is a column of an index's table, and how the pull design makes it from a row as users see it.
type stored struct {
	name string
	// cell gives it in COPY's text format.
	cell func(row) string
}

// row has the cells of a row by the names that users see, and its _audience.
type row map[string]string

// given names the values that it works out for each row.
func (x index) given() []string {
	names := []string{"_offset", "_node_id", "_effective_at", "_transaction_id", "_contract_id", "_template_fqn", "_readers", "_observers"}
	if x.holdsContracts() {
		names = append(names, "_archived_at_offset", "_divulged_only",
			"_created_at_offset", "_created_node_id", "_created_effective_at", "_created_transaction_id", "_create_kept")
	}
	for _, column := range x.Columns {
		names = append(names, `"`+column.Held()+`"`)
	}
	return names
}

var packedIDs = map[string]string{"_transaction_id": "_transaction", "_contract_id": "_contract", "_created_transaction_id": "_created_transaction"}

// storedColumns lists what it writes. The ids of the synthetic ledger are hexadecimal, and it relies on that.
func (r *race) storedColumns(x index) []stored {
	generation := r.generation(x)
	columns := []stored{{"_generation", func(row) string { return generation }}}
	for _, name := range append(x.given(), "_audience") {
		switch packed, isID := packedIDs[name]; {
		case name == "_readers" || name == "_observers":
		case isID:
			columns = append(columns, stored{packed, func(r row) string { return `\\x00` + r[name] }})
		case name == "_template_fqn" && x.templates != nil:
			columns = append(columns, stored{"_template", func(r row) string { return x.templates[r[name]] }})
		default:
			columns = append(columns, stored{name, func(r row) string { return r[name] }})
		}
	}
	if x.filter.Source == grammar.SourceExercises {
		return columns
	}
	return append(columns,
		stored{"_key", func(r row) string {
			digest := sha256.Sum256([]byte(r["_contract_id"]))
			return fmt.Sprintf(`\\x%x`, digest[:19])
		}},
		stored{"_tie", func(r row) string {
			tie, _ := strconv.ParseInt(r["_contract_id"][:7], 16, 32) // The checksums would show a failure.
			return strconv.FormatInt(tie, 10)
		}})
}

// into names the table with its columns.
func (x index) into(columns []stored) string {
	names := ""
	for _, column := range columns {
		names += ", " + column.name
	}
	return fmt.Sprintf("cindex_internal.%s (%s)", x.Objects.Table, names[2:])
}

// storedTemplates learns from an index's rows how its table spells their templates. Nil: it holds their names.
func (r *race) storedTemplates(x index) (spellings map[string]string) {
	table := "cindex_internal." + x.Objects.Table
	if r.p.Value("SELECT count(*) FROM pg_attribute WHERE attrelid = $1::text::regclass AND attname = '_template'", table) == "0" {
		return nil
	}
	must(r.t, json.Unmarshal([]byte(r.p.Value(fmt.Sprintf(`SELECT coalesce(jsonb_object_agg(_template_fqn, _template), '{}')
		FROM (SELECT DISTINCT ON (_template) _template, _offset, _node_id, _contract FROM %s) AS t JOIN cindex_internal.%s AS a USING (_offset, _node_id)
		WHERE a._contract_id = cindex_internal.unpack_id(t._contract)`, table, x.Objects.All))), &spellings))
	return spellings
}

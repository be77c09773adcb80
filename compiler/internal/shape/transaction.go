package shape

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// A transaction is one row that never changes, and that no party may read. Where events
// and rejects need a contract's id, it has its own id. Users do not see that column.
func init() { shapes[grammar.SourceTransactions] = transactions }

func transactions(s *Shape) {
	s.holdEvents(read.Committed)
	for i, column := range s.Reserved {
		if !slices.Contains([]string{"_offset", "_effective_at", "_transaction_id", lacks}, column.Name) {
			s.Reserved[i].Hidden, s.Reserved[i].Nameable, s.Reserved[i].ForRuntime = true, false, true
		}
	}
	key := []string{"_offset"}
	s.Traits.Records, s.Traits.Key, s.Traits.Order, s.TableKey, s.TableOrder = "transactions", key, key, key, key
	s.Events = map[catalog.Event]func(Row) Version{catalog.Created: nil}
	s.Redacted = func(Row, Row) sql.Expr { return sql.Keyword("false") }
}

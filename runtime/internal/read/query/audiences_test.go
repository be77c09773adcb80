package query

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// crowdScopes pairs scopes of testdata/crowd with the same in plain SQL. Most bounds the rows
// that a small page in ledger order reads: its own, their ties, and the first of each audience.
var crowdScopes = []struct {
	scope Scope
	where string
	most  int
}{
	{Everything(), "true", 20},
	{Parties("bank"), "true", 20},
	{Parties("late"), "'late' = ANY (_readers)", 20},
	{Parties("few"), "'few' = ANY (_readers)", 20},
	{Parties("few", "q1", "p7"), "_readers && '{few,q1,p7}'", 20},
	{Observed("late"), "'late' = ANY (_observers)", 20},
	// It has too many audiences to merge, and so few rows that all are sorted.
	{Parties("scattered"), "'scattered' = ANY (_readers)", 100},
}

func contractsOf(where, order string) string {
	return fmt.Sprintf(`SELECT format('{"_contract_id":"%%s"}', _contract_id) FROM cindex.crowd WHERE %s ORDER BY %s`, where, order)
}

func TestPagesInLedgerOrderReadAboutAPage(t *testing.T) {
	reader := crowd(t)
	for _, s := range crowdScopes {
		for _, c := range []struct {
			body, where, order string
			// sparseness is how many of the scope's rows there are for each that matches.
			sparseness int
		}{
			{`{}`, "true", "_offset, _node_id, _contract_id", 1},
			{`{"sort": ["-_offset"]}`, "true", "_offset DESC, _node_id DESC, _contract_id DESC", 1},
			{`{"filter": {"_offset": {"$gte": 1, "$lt": 19900}}}`, "_offset < 19900", "_offset, _node_id, _contract_id", 1},
			{`{"filter": {"parent": {"$gte": "008"}}}`, "parent >= '008'", "_offset, _node_id, _contract_id", 4},
		} {
			request := parsed(t, c.body)
			request.Fields = []string{contractID}
			got := everyPage(t, reader, s.scope, "crowd", request, func(plan planNode, after int) {
				if read := plan.of("crowd").rows; read < 1 || read > s.most*c.sparseness {
					t.Errorf("%s where %s: a page after %d rows read %d", c.body, s.where, after, read)
				}
			})
			expectRows(t, reader, got, contractsOf(s.where+" AND "+c.where, c.order))
		}
	}
}

func TestMergedPagesStartNoWorkers(t *testing.T) {
	reader := crowd(t)
	// These make workers look as worthwhile as they do on a large table.
	for _, setting := range []string{"parallel_setup_cost", "parallel_tuple_cost", "min_parallel_index_scan_size", "min_parallel_table_scan_size"} {
		execute(t, reader, fmt.Sprintf("DO $$ BEGIN EXECUTE format('ALTER ROLE CURRENT_USER IN DATABASE %%I SET %s = 0', current_database()); END $$", setting))
	}
	reader.pool.Reset()
	if explained(t, reader, Parties("late"), "crowd", parsed(t, `{"filter": {"parent": {"$prefix": "008"}}}`)).hasWorkers() {
		t.Error("a page in ledger order starts workers")
	}
}

func TestScopeOfManyAudiencesWalksInOrder(t *testing.T) {
	reader := crowd(t)
	for body, order := range map[string]string{`{}`: "_offset, _node_id, _contract_id", `{"sort": ["amount"]}`: "amount, _offset, _node_id, _contract_id"} {
		request := parsed(t, body)
		request.Fields = []string{contractID}
		got := everyPage(t, reader, Parties("wide"), "crowd", request, func(plan planNode, after int) {
			// The last page passes over all later rows of others.
			if rows, audiences := plan.of("crowd").rows, plan.of("audiences").rows; after < 9000 && (rows < smallPage || rows > 60 || audiences > 60) {
				t.Errorf("%s: a page after %d rows read %d rows and %d audiences", body, after, rows, audiences)
			}
		})
		expectRows(t, reader, got, contractsOf("'wide' = ANY (_readers)", order))
	}
}

func TestNarrowScopeReadsOnlyItsOwnRows(t *testing.T) {
	reader := crowd(t)
	for body, rest := range map[string][2]string{
		`{"sort": ["-amount"]}`:                             {"true", "amount DESC, _offset DESC"},
		`{"sort": ["parent"], "count": true}`:               {"true", "parent"},
		`{"filter": {"amount": {"$gt": 5}}, "count": true}`: {"amount > 5", "_offset"},
	} {
		request := parsed(t, body)
		request.Fields = []string{contractID}
		got := everyPage(t, reader, Parties("few"), "crowd", request, func(plan planNode, _ int) {
			// It has 20, which a count reads again.
			if read := plan.of("crowd").rows; read < 20 || read > 40 {
				t.Errorf("%s read %d rows", body, read)
			}
		})
		expectRows(t, reader, got, contractsOf("'few' = ANY (_readers) AND "+rest[0], rest[1]))
	}
}

func TestNewAudiencesShowAtOnce(t *testing.T) {
	reader, events := crowd(t), NewEventReader()
	index := indexOf(t, reader, "crowd")
	for added := range maxMerged + 2 {
		page, err := reader.Read(t.Context(), Parties("few"), "crowd", Request{Limit: MaxLimit})
		check(t, err)
		archives, _ := eventsOf(t, reader, events, Parties("few"), EventRequest{Stage: Archived, Through: 30000, Limit: MaxLimit})
		if len(page.Documents) != 20+added || len(archives) != 20+added {
			t.Fatalf("with %d more audiences there are %d documents and %d events", added, len(page.Documents), len(archives))
		}
		execute(t, reader, fmt.Sprintf(`
			INSERT INTO %s (_generation, _offset, _node_id, _contract_id, _template_fqn, _readers, _observers, _archived_at_offset, _divulged_only, _create_kept)
			VALUES (%d, 20001, %d, 'new%[3]d', 'app:Main:Coin', '{few,new%[3]d}', '{}', 20001, false, false)`, internalName(index.Objects.All), index.Generation, added))
	}
}

func TestContractsAreFoundByKey(t *testing.T) {
	reader := crowd(t)
	index := indexOf(t, reader, "crowd")
	var ids []string
	check(t, reader.pool.QueryRow(t.Context(), "SELECT array_agg(_contract_id ORDER BY _offset) FROM cindex.crowd WHERE _offset IN (15048, 15049)").Scan(&ids))
	// No database index is left but the table's own key, as before a generation has caught up.
	execute(t, reader, `SELECT cindex_internal.drop_relation('INDEX', oid) FROM pg_class WHERE starts_with(relname, '_order_');
		UPDATE cindex_internal.generations SET indexed = NULL`)
	for _, scope := range []Scope{Everything(), Parties("late")} {
		for body, want := range map[string]string{
			`"filter": {"_contract_id": "FIRST"}`:                                                  `{"_offset":15048}`,
			`"filter": {"_contract_id": {"$in": ["SECOND", "FIRST", "none"]}}`:                     `{"_offset":15048},{"_offset":15049}`,
			`"filter": {"$or": [{"_contract_id": "FIRST"}, {"_contract_id": "SECOND"}]}`:           `{"_offset":15048},{"_offset":15049}`,
			`"filter": {"_contract_id": "SECOND"}, "as_of": 19000`:                                 `{"_offset":15049}`,
			`"filter": {"_contract_id": "SECOND"}, "include": {"origin": {"fields": ["_offset"]}}`: `{"_offset":15049,"origin":[{"_offset":15048}]}`,
		} {
			request := parsed(t, strings.NewReplacer("FIRST", ids[0], "SECOND", ids[1]).Replace(`{"fields": ["_offset"], `+body+`}`))
			page, err := reader.Read(t.Context(), scope, "crowd", request)
			check(t, err)
			if read := explained(t, reader, scope, "crowd", request).of("crowd").rows; read < 1 || read > 2 || !strings.Contains(string(page.JSON()), `{"documents":[`+want+`]`) {
				t.Errorf("%s read %d rows, and gave %s", body, read, page.JSON())
			}
		}
		request := EventRequest{Stage: Created, Limit: 2, At: []Position{{Offset: 15048, Contract: ids[0]}, {Offset: 1, Contract: ids[1]}}}
		events, _ := eventsOf(t, reader, NewEventReader(), scope, request)
		if read := explainedEvents(t, reader, scope, index, request).of("crowd").rows; read != 2 || len(events) != 1 || events[0].Contract != ids[0] {
			t.Errorf("looking up two events, of which one is there, read %d rows and gave %+v", read, events)
		}
	}
}

func eventsOf(t *testing.T, reader *Reader, from *EventReader, scope Scope, request EventRequest) (events []Happening, more bool) {
	index := indexOf(t, reader, "crowd")
	check(t, pgx.BeginTxFunc(t.Context(), reader.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) (err error) {
		events, more, err = from.Read(t.Context(), tx, scope, index, request)
		return err
	}))
	return events, more
}

func explainedEvents(t *testing.T, reader *Reader, scope Scope, index *catalog.Index, request EventRequest) planNode {
	breadth, err := reader.breadths.of(t.Context(), reader.pool, index, scope)
	check(t, err)
	b := &builder{index: index, approach: eventApproach(index, breadth, request)}
	sql := b.events(scope, []output{{"amount", "d.amount", catalog.Numeric}}, request)
	return analyzed(t, reader, settings(scope, b.planning, true), sql, b.args)
}

func TestEventPagesReadAboutAPage(t *testing.T) {
	reader, from := crowd(t), NewEventReader()
	index := indexOf(t, reader, "crowd")
	// These are what a subscription adds.
	execute(t, reader, `DO $$ DECLARE wanted text; BEGIN
		FOR wanted IN SELECT format('CREATE INDEX ON cindex_internal.%I %s', cindex_internal.partition_name(g), x ->> 'keys')
			FROM cindex_internal.generations AS g, jsonb_array_elements((cindex_internal.definition_of(g)).plan -> 'database_indexes') AS x WHERE x ? 'for_events'
		LOOP EXECUTE wanted; END LOOP; END $$`)
	for _, s := range crowdScopes {
		for stage, sql := range map[Stage]string{
			Created:  contractsOf(s.where, "_created_at_offset, _created_node_id, _contract_id"),
			Archived: contractsOf(s.where+" AND _archived_at_offset IS NOT NULL", "_offset, _node_id, _contract_id"),
		} {
			if stage == Archived && slices.Contains(s.scope.parties, "scattered") {
				continue // None of its rows is archived.
			}
			// This starts within the seed, past the contracts that are never archived.
			request := EventRequest{Stage: stage, Through: 30000, After: Position{Offset: 1, Node: int32(stage / Archived), Stage: stage}}
			var got []string
			for more := true; more; {
				request.Limit = smallPage
				// No database index has an audience's creates in order. Those of the seed still must not all be sorted.
				bounded := stage == Archived || s.where == "true" && request.After.Offset == 1
				if read := explainedEvents(t, reader, s.scope, index, request).of("crowd").rows; read < 1 || bounded && read > 2*s.most {
					t.Errorf("stage %d where %s: a page after %d events read %d rows", stage, s.where, len(got), read)
				}
				request.Limit = MaxLimit - 1
				var events []Happening
				events, more = eventsOf(t, reader, from, s.scope, request)
				for _, event := range events {
					got, request.After = append(got, `{"_contract_id":"`+event.Contract+`"}`), event.Position
				}
			}
			expectRows(t, reader, got, sql)
		}
	}
}

package authoring_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/corpus"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
)

var conditions = flag.Int("conditions", 40, "how many conditions to generate for each source")

func TestWhereFollowsItsTwoStages(t *testing.T) {
	t.Parallel()
	for stream, source := range []grammar.Source{grammar.SourceLifecycle, grammar.SourceExercises} {
		t.Run(string(source), func(t *testing.T) {
			t.Parallel()
			p, g := harness.New(t), generator{Rand: rand.New(rand.NewPCG(*seed, uint64(stream))), source: source}
			p.Ingest(g.ledger()...)
			g.records = recordsOf(t, p, source)
			generated := map[string]condition{}
			for i := range *conditions {
				name, c := fmt.Sprint("where_", i), g.condition(i%4)
				generated[name] = c
				// An archive ends a row even if it is dropped, so only a column can tell that. A filter that treats
				// both events alike is compiled differently, and such a column would leave that form untested.
				column := `"archived"`
				if tellsEventsApart.MatchString(c.String()) {
					column = ".event_type"
				}
				p.WriteFilters(filterFile{name, string(source), "skip", new(c.String()), []string{".contract_id", column}}.text(t))
			}
			p.Install()
			p.Refresh()

			seen := map[fate]int{}
			for _, index := range p.Plan().Indexes {
				c, got := generated[index.Entry.Name], fatesIn(p, source, index.Entry.Name, index.Entry.Definition)
				for event, want := range modelFates(c, g.records) {
					if seen[want]++; cmp.Or(got[event], dropped) != want {
						t.Errorf("%s\n  %s was %s, want %s", c, event, cmp.Or(got[event], dropped), want)
						break
					}
				}
			}
			t.Log(seen)
			if min(seen[kept], seen[dropped], seen[rejected]) < *conditions/2 {
				t.Errorf("some fate is too rare to be tested: %v", seen)
			}
		})
	}
}

var tellsEventsApart = regexp.MustCompile(`event_type|offset|node_id|witnesses|archive|life_ix`)

// recordsOf reads every record straight from PQS's functions.
func recordsOf(t *testing.T, p *harness.Project, source grammar.Source) (records []map[string]any) {
	events := []string{"create", "archive"}
	if source == grammar.SourceExercises {
		events = []string{"exercise"}
	}
	p.Owner.Exec("SET TimeZone = 'UTC'; SET bytea_output = 'hex'")
	for _, event := range events {
		for _, row := range p.Owner.Rows(fmt.Sprintf(`SELECT to_jsonb(e) || to_jsonb(%[1]s_event_id) || '{"event_type": "%[1]sd"}'
			FROM %[1]ss() AS e ORDER BY %[1]s_event_id, template_fqn`, event)) {
			records = append(records, corpus.Decode[map[string]any](t, []byte(row)))
		}
	}
	return records
}

// modelFates gives the fate of each event. It leaves out those where a template
// and its view both pass the query, because the format does not define them.
func modelFates(c condition, records []map[string]any) map[string]fate {
	byEvent, fates := map[string][]fate{}, map[string]fate{}
	for _, record := range records {
		event := fmt.Sprint(record["offset"], ":", record["node_id"])
		byEvent[event] = append(byEvent[event], c.fate(record))
	}
	for event, each := range byEvent {
		if passed := slices.DeleteFunc(each, func(f fate) bool { return f == dropped }); len(passed) < 2 {
			fates[event] = cmp.Or(cmp.Or(passed...), dropped)
		}
	}
	return fates
}

// fatesIn gives the events that an index kept or rejected. Only its table tells
// whether the create of an archived contract was kept.
func fatesIn(p *harness.Project, source grammar.Source, name, table string) map[string]fate {
	query := `SELECT _offset || ':' || _node_id, 'kept' FROM cindex.` + name
	if source == grammar.SourceLifecycle {
		query += ` WHERE _archived_at_offset IS NULL OR c1 = 'archived' UNION SELECT _created_at_offset || ':' || _created_node_id, 'kept' FROM cindex_internal.` + table + `_all WHERE _create_kept`
	}
	fates := map[string]fate{}
	for _, row := range p.Rows(query+` UNION SELECT "offset" || ':' || node_id, 'rejected' FROM cindex._rejects WHERE index_name = $1`, name) {
		event, outcome, _ := strings.Cut(row, "|")
		fates[event] += fate(outcome)
	}
	return fates
}

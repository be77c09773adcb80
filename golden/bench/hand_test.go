package bench

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/cindex-project/cindex/grammar"
)

var (
	//go:embed testdata/by_hand.toml
	byHandTOML string
	//go:embed testdata/exercises.sql
	exercisesSQL string
	//go:embed testdata/contracts.sql
	contractsSQL string
	//go:embed testdata/archives.sql
	archivesSQL string
	//go:embed testdata/insert.sql
	insertSQL string
)

var selectSQL = map[grammar.Source]string{
	grammar.SourceExercises: exercisesSQL, grammar.SourceLifecycle: contractsSQL,
	grammar.SourceActive: contractsSQL, grammar.SourceArchives: archivesSQL,
}

// insert fills each table with one hand-written INSERT…SELECT for each name that its filter
// reads. Without payload it is the floor, which reads a payload only where that decides the rows.
func (r *race) insert(payload bool) {
	var byHand map[string]struct{ Where, Columns string }
	_, err := toml.Decode(byHandTOML, &byHand)
	must(r.t, err)
	for _, x := range r.indexes {
		written, ok := byHand[x.Name]
		if !ok {
			r.t.Fatalf("testdata/by_hand.toml has no SQL for %s", x.Name)
		}
		where, columns := cmp.Or(written.Where, "true"), ""
		for name, value := range r.p.Params {
			where = strings.ReplaceAll(where, "{"+name+"}", literal(value))
		}
		if payload {
			columns = ", " + written.Columns
		}
		stored := r.storedColumns(x, payload)
		var values []string
		for _, column := range stored {
			values = append(values, column.sql)
		}
		for _, name := range x.known {
			query := strings.NewReplacer("{columns}", columns, "{where}", where, "{range}", fmt.Sprintf("%s, %d, %d", literal(name), r.first, r.last))
			r.p.Exec(strings.NewReplacer(
				"{names}", strings.Join(x.given(payload), ", "), "{query}", query.Replace(selectSQL[x.filter.Source]),
				"{generation}", r.generation(x), "{into}", x.into(stored), "{values}", strings.Join(values, ", "),
			).Replace(insertSQL))
		}
	}
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

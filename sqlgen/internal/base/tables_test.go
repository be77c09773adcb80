package base

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/pgtest"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// installed has the base, and generation 1 of a definition with no objects.
var installed = &pgtest.Template{Prepare: func(t testing.TB) string {
	conn := pgtest.Connect(t, pgtest.Database(t))
	exec(t, conn, Script(0)+`
		INSERT INTO cindex_internal.sources (name) VALUES ('pqs');
		INSERT INTO cindex_internal.definitions (id, index_name, source, on_error, columns, plan) VALUES ('d', 'i', 'pqs', 'halt', '[]', '{}');
		INSERT INTO cindex_internal.generations (index_name, definition, phase) VALUES ('i', 'd', 'building')`)
	return conn.Config().Database
}}

func connect(t *testing.T) *pgx.Conn {
	t.Parallel()
	return pgtest.Connect(t, pgtest.URL(t, installed.Copy(t)))
}

func exec(t testing.TB, conn *pgx.Conn, sql string, args ...any) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), sql, args...); err != nil {
		t.Fatal(err)
	}
}

func column[T any](t *testing.T, conn *pgx.Conn, sql string, args ...any) []T {
	t.Helper()
	rows, _ := conn.Query(t.Context(), sql, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// someIDs are mostly hexadecimal, with the characters that sort just around those digits.
func someIDs() []string {
	random, others := rand.New(rand.NewPCG(1, 2)), []rune("/:`gAF -#é雪")
	ids := []string{""}
	for range 5000 {
		var id strings.Builder
		for range random.IntN(12) {
			if random.IntN(10) == 0 {
				id.WriteRune(others[random.IntN(len(others))])
			} else {
				id.WriteByte("009af"[random.IntN(5)])
			}
		}
		ids = append(ids, id.String())
	}
	slices.Sort(ids)
	return ids
}

func TestPackedIDsComeBackAsTheyWere(t *testing.T) {
	conn, ids := connect(t), someIDs()
	if diff := cmp.Diff(ids, column[string](t, conn, "SELECT cindex_internal.unpack_id(cindex_internal.pack_id(id)) FROM unnest($1::text[]) AS id", ids)); diff != "" {
		t.Error(diff)
	}
	const stored = "SELECT coalesce(encode(cindex_internal.pack_id(id), 'hex'), 'null') FROM unnest(ARRAY['00ab', '00AB', 'abc', NULL]) AS id"
	if diff := cmp.Diff([]string{"0000ab", "0130304142", "01616263", "null"}, column[string](t, conn, stored)); diff != "" {
		t.Error(diff)
	}
}

func TestTieBreakNeverFallsAsAnIDRises(t *testing.T) {
	conn, ids := connect(t), someIDs()
	ties := column[int32](t, conn, "SELECT cindex_internal.tie_break(id) FROM unnest($1::text[]) AS id", ids)
	for i := 1; i < len(ties); i++ {
		if ties[i] < ties[i-1] {
			t.Fatalf("%q has %x, and %q has %x", ids[i-1], ties[i-1], ids[i], ties[i])
		}
	}
	if tie := column[int32](t, conn, "SELECT cindex_internal.tie_break('00abcdef12')")[0]; tie != 0xabcde {
		t.Errorf("got %x", tie)
	}
}

func TestAnAudienceIsItsSetOfReadersAndItsObservers(t *testing.T) {
	conn := connect(t)
	exec(t, conn, `SELECT cindex_internal.audience_ids(1, ARRAY[
		cindex_internal.spell_audience('{b, "NULL", a, b}', '{b}'), cindex_internal.spell_audience('{a, b, "NULL"}', '{b}'),
		cindex_internal.spell_audience('{a, b, "NULL"}', NULL), cindex_internal.spell_audience(NULL, NULL),
		cindex_internal.spell_audience(ARRAY['Z', 'a"},{', ''], '{z, y}')])`)
	want := []string{`["NULL","a","b"] ["b"]`, `["NULL","a","b"] []`, `[] []`, `["","Z","a\"},{"] ["z","y"]`}
	if diff := cmp.Diff(want, column[string](t, conn, "SELECT concat(to_json(readers), ' ', to_json(observers)) FROM cindex_internal.audiences ORDER BY id")); diff != "" {
		t.Error(diff)
	}
}

func TestAStoppedGenerationMovesOnlyBackToBackfilling(t *testing.T) {
	conn := connect(t)
	stopped := []catalog.State{catalog.NeedsParameters, catalog.Gap, catalog.Removed}
	for _, before := range stopped {
		for _, after := range catalog.States {
			exec(t, conn, "UPDATE cindex_internal.generations SET state = $1", before)
			_, err := conn.Exec(t.Context(), "SELECT cindex_internal.move(1, $1)", after)
			allowed := after == catalog.Backfilling || after == catalog.Removed && before != after || after == catalog.NeedsParameters && before == after
			if (err == nil) != allowed {
				t.Errorf("from %s to %s: %v", before, after, err)
			}
		}
	}
	exec(t, conn, "SELECT cindex_internal.move_phase(1, 'retired')")
	for _, refused := range []string{
		"SELECT cindex_internal.move_phase(1, 'serving')",
		"UPDATE cindex_internal.generations SET state = 'resting'",
		`UPDATE cindex_internal.generations SET reason = '{"message": "words"}'`,
	} {
		if _, err := conn.Exec(t.Context(), refused); err == nil || !strings.Contains(err.Error(), "23514") {
			t.Errorf("%s gave %v", refused, err)
		}
	}
}

func TestCoverageSaysOneThingOfEachOffset(t *testing.T) {
	const offsets = 30
	conn, random := connect(t), rand.New(rand.NewPCG(3, 4))
	exec(t, conn, "SELECT cindex_internal.uncover(1, -1)")
	model := slices.Repeat([]string{"exact"}, offsets)
	for step := range 300 {
		after, through := random.IntN(offsets)-1, random.IntN(offsets)
		how := []string{"exact", "carried", "missing"}[random.IntN(3)]
		if how == "exact" {
			through = offsets - 1
			exec(t, conn, "SELECT cindex_internal.uncover(1, $1)", after)
		} else {
			exec(t, conn, "SELECT cindex_internal.cover(1, cindex_internal.offsets($1, $2), $3)", after, through, how)
		}
		inexact := int64(-1)
		for offset := range model {
			if offset > after && offset <= through {
				model[offset] = how
			}
			if model[offset] != "exact" {
				inexact = int64(offset)
			}
		}
		got := column[string](t, conn, "SELECT origin FROM generate_series(0, $1::bigint) AS o JOIN cindex_internal.coverage ON offsets @> o ORDER BY o", offsets-1)
		if diff := cmp.Diff(model, got); diff != "" {
			t.Fatalf("step %d: %s", step, diff)
		}
		if got := column[int64](t, conn, "SELECT coalesce(cindex_internal.inexact_through(1), -1)")[0]; got != inexact {
			t.Fatalf("step %d: inexact through %d, want %d", step, got, inexact)
		}
	}
}

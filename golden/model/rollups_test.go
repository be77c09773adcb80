package model_test

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cindex-project/cindex/runtime"
)

// A rollup applies every function to an index's amounts. It groups them by label, by the hour of the column at, or by both.
type rollup struct {
	name             string
	byLabel, byHours bool
}

func (u rollup) table(label string) string {
	text := fmt.Sprintf("[rollups.%s]\n", u.name)
	if u.byLabel {
		text += fmt.Sprintf("group_by = [%q]\n", label)
	}
	if u.byHours {
		text += `bucket = { column = "at", every = "1h" }` + "\n"
	}
	return text + fmt.Sprintf(`values = { n = "count()", labelled = "count(%s)", total = "sum(amount)", `+
		`least = "min(amount)", most = "max(amount)", mean = "avg(amount)" }`+"\n", label)
}

// groups returns the two expressions that name a group, given the expression of an hour.
func (u rollup) groups(label, hour string) string {
	groups := []string{"NULL::text", "NULL::timestamptz"}
	if u.byLabel {
		groups[0] = fmt.Sprintf("to_jsonb(%s) #>> '{}'", label)
	}
	if u.byHours {
		groups[1] = hour
	}
	return strings.Join(groups, ", ")
}

func sorted(lines []string) []string { return slices.Sorted(slices.Values(lines)) }

func (h *history) same(what string, got, want []string) {
	h.t.Helper()
	if got, want = sorted(got), sorted(want); !slices.Equal(got, want) {
		h.t.Fatalf("%s: got\n%s\nwant\n%s", what, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (h *history) readRollup(v version, u rollup) []string {
	return h.p.Rows(fmt.Sprintf("SELECT %s, n, labelled, total, least, most, round(mean, 6) FROM cindex.%s WHERE n > 0 OR %t",
		u.groups(v.labelColumn, "at"), u.name, u.byLabel || u.byHours))
}

// checkRollups compares each rollup with its base plus a GROUP BY over the index's view.
// If every record has a label, a row with none was carried over without it, and is in no group.
func (h *history) checkRollups(v version, allLabelled bool) {
	for _, u := range v.rollups {
		counted := "true"
		if v.source == "lifecycle" {
			counted = "_archived_at_offset IS NULL AND NOT _divulged_only"
		}
		if allLabelled {
			counted += " AND " + v.labelColumn + " IS NOT NULL"
		}
		table := h.p.Value("SELECT plan ->> 'id' FROM cindex_internal.served WHERE name = $1", u.name)
		want := h.p.Rows(fmt.Sprintf(`
			SELECT label, hour, sum(n), sum(labelled), sum(total), min(low), max(high), round(sum(total) / sum(n), 6)
			FROM (
				SELECT %[1]s, count(*), count(%[2]s), sum(amount), min(amount), max(amount) FROM cindex.%[3]s WHERE %[4]s GROUP BY 1, 2
				UNION ALL
				SELECT %[5]s, _rows, _count_2, _value_3, _value_4, _value_5 FROM cindex_internal.%[6]s
				WHERE _base AND _generation = (SELECT id FROM cindex_internal.generations WHERE index_name = '%[3]s' AND phase = 'serving')
			) AS parts (label, hour, n, labelled, total, low, high) GROUP BY 1, 2`,
			u.groups(v.labelColumn, "date_trunc('hour', at, 'UTC')"), v.labelColumn, v.name, counted, u.groups(v.labelColumn, "at"), table))
		h.same(u.name+" against its base and rows", h.readRollup(v, u), want)
	}
}

// addUp is what a rollup shows for some records.
func (u rollup) addUp(v version, records []record) (lines []string) {
	groups := map[string][]record{}
	for _, r := range records {
		label, hour := "NULL", "NULL"
		if u.byLabel {
			label = v.labelOf(r)
		}
		if u.byHours {
			hour = effectiveAt(v.eventOf(r).offset).Truncate(time.Hour).Format(time.RFC3339)
		}
		groups[label+"|"+hour] = append(groups[label+"|"+hour], r)
	}
	for group, members := range groups {
		var amounts []int64
		var total, labelled int64
		for _, r := range members {
			amount, _ := strconv.ParseInt(r.amount, 10, 64)
			amounts, total = append(amounts, amount), total+amount
			if v.labelOf(r) != "NULL" {
				labelled++
			}
		}
		lines = append(lines, fmt.Sprintf("%s|%d|%d|%d|%d|%d|%s", group, len(amounts), labelled, total,
			slices.Min(amounts), slices.Max(amounts), big.NewRat(total, int64(len(amounts))).FloatString(6)))
	}
	return lines
}

// verify runs cindex's own check, which may find nothing wrong with an index that is served as current.
func (h *history) verify(statuses map[string]runtime.IndexStatus) runtime.Verification {
	result, err := h.p.Database().Verify(h.t.Context(), nil, 1000)
	h.must(err)
	for _, checked := range result.Indexes {
		if len(checked.Differences) > 0 && statuses[cmp.Or(checked.RollupOf, checked.Name)].State == "live" {
			h.t.Fatalf("verify finds differences:\n%s", h.p.TryRun("verify"))
		}
	}
	return result
}

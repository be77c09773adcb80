package query

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

//go:embed audiences.sql
var audiencesSQL string

// audienceTerm leads the order of the one database index that holds each audience's rows in ledger order.
var audienceTerm = term{sql: "d._audience"}

// audiencesOf returns the query for the ids of the scope's audiences.
func audiencesOf(index *catalog.Index) string {
	return strings.Replace(audiencesSQL, "{generation}", strconv.Itoa(index.Generation), 1)
}

// byAudience turns a FROM with its WHERE into one that finds the rows of a narrow scope by their audiences.
// The planner takes every audience for equally large, so the order is there to make it use their database index.
func (b *builder) byAudience(rows string) string {
	return fmt.Sprintf("FROM (SELECT * %s AND d._audience = ANY (ARRAY(%s)) ORDER BY d._audience OFFSET 0) AS d WHERE true", rows, audiencesOf(b.index))
}

// withAudiences begins a statement that merges. Its condition holds unless the scope has more audiences than are merged.
func (b *builder) withAudiences() (with, enough string) {
	if b.merged == 0 {
		return "", "true"
	}
	return "WITH audiences (ids) AS MATERIALIZED (SELECT ARRAY(" + audiencesOf(b.index) + "))",
		fmt.Sprintf("(SELECT cardinality(ids) <= %d FROM audiences)", b.merged)
}

// merge turns a FROM with its WHERE into one scan for each audience. PostgreSQL merges those, and reads of each only what it needs.
//
// Given plain equality, the planner may filter the whole ledger order for an audience. So the inner query names the audience
// in its order, which only one database index has. The outer one tells the planner that this is ledger order after all.
func (b *builder) merge(rows string, terms []term) string {
	scans := make([]string, b.merged)
	for i := range scans {
		scans[i] = fmt.Sprintf("(SELECT * FROM (SELECT * %s AND d._audience = ANY (ARRAY[%s]) ORDER BY %s OFFSET 0) AS d WHERE d._audience = %[2]s ORDER BY %[3]s)",
			rows, fmt.Sprintf("(SELECT ids[%d] FROM audiences)", i+1), orderBy(ledBy(audienceTerm, terms)))
	}
	return "FROM (" + strings.Join(scans, " UNION ALL ") + ") AS d"
}

func ledBy(lead term, terms []term) []term {
	lead.descending = terms[0].descending
	return slices.Concat([]term{lead}, terms)
}

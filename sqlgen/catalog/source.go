package catalog

import (
	_ "embed"
	"strings"
)

// The queries that find a source, open it and notice a change of its history. The base is built
// on them, and so are the commands that read a source in a database with no catalog.
var (
	//go:embed source/find.sql
	FindSourceSQL string
	//go:embed source/open.sql
	OpenSourceSQL string
	//go:embed source/marks_pruning.sql
	MarksPruningSQL string
	//go:embed source/compare.sql
	CompareTransactionSQL string
	//go:embed source/has_stays.sql
	HasStaysSQL string
	//go:embed source/features.sql
	FeaturesSQL string
	//go:embed source/newer.sql
	NewerRevisionSQL string
	//go:embed source/functions.sql
	FunctionsSQL string
	//go:embed source/types.sql
	TypesSQL string
)

var (
	//go:embed source/stay_record.sql
	stayRecord string
	//go:embed source/first_stays.sql
	firstStays string
	//go:embed source/ended_stays.sql
	endedStays string
)

// FirstStaysSQL returns the query that gives a source with stays the creates of one without. Name is SQL for a
// template's name or NULL. Place names the function that each event id goes through, and may be empty.
func FirstStaysSQL(name, place string) string { return ofStays(firstStays, "f.witnesses", name, place) }

// EndedStaysSQL is FirstStaysSQL for the ends of stays. The column unassigned tells those that are no archives.
func EndedStaysSQL(name, place string) string {
	return ofStays(endedStays, "ARRAY[]::text[]", name, place)
}

func ofStays(query, witnesses, name, place string) string {
	// A stay that was only witnessed, or is redacted, gives way to a later one that brings the contract whole.
	const rank = "s.divulged_only AND s.archived_at_ix IS NULL, s.redaction_id IS NOT NULL, s.activated_at_ix, s.activate_event_pk"
	return strings.NewReplacer("{witnesses}", witnesses, "{name}", name, "{place}", place, "{rank s}", rank, "{rank f}", strings.ReplaceAll(rank, "s.", "f.")).
		Replace(strings.Replace(query, "{record}", strings.TrimSpace(stayRecord), 1))
}

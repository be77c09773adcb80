package catalog

import _ "embed"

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
)

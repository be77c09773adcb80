package upgrade_test

import (
	"bytes"
	"encoding/json"
	"slices"
)

// withRevisionGrants adds to recorded grants what upgrading the first release's store must give: its readers read its revisions too.
func (s *site) withRevisionGrants(recorded []json.RawMessage) []json.RawMessage {
	transactions, revisions := []byte(`"ledger.__transactions"`), []byte(`"ledger.__cindex_revisions"`)
	if slices.ContainsFunc(recorded, func(row json.RawMessage) bool { return bytes.Contains(row, revisions) }) {
		return recorded
	}
	wanted := slices.Clone(recorded)
	for _, row := range recorded {
		if bytes.Contains(row, transactions) && len(s.Rows("SELECT relname FROM pg_class WHERE relname = '__cindex_revisions'")) > 0 {
			wanted = append(wanted, bytes.Replace(row, transactions, revisions, 1))
		}
	}
	return wanted
}

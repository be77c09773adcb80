package trial

import "github.com/cindex-project/cindex/grammar"

// preselector stands in for the database, which chooses the records that reach a filter's jq stage.
type preselector struct {
	filter *grammar.Filter
	// archived holds the id of each contract that some record shows to have ended.
	archived map[string]bool
}

func newPreselector(filter *grammar.Filter, records []Object) preselector {
	p := preselector{filter, map[string]bool{}}
	for _, record := range records {
		fields := record.Members
		if id, ok := fields["contract_id"].(string); ok && (fields["event_type"] == "archived" || fields["archived_at_offset"] != nil) {
			p.archived[id] = true
		}
	}
	return p
}

// passes is given one record twice: its fields, and their JSON.
func (p preselector) passes(fields map[string]any, data []byte) bool {
	if fields["redaction_id"] != nil || !p.inSource(fields) {
		return false
	}
	// A record that cannot be decoded goes on, to fail with its position.
	record, err := grammar.DecodeRecord(data)
	return err != nil || grammar.Preselects(p.filter.Where.Tree, record)
}

// inSource lets one file of lifecycle records serve every source of contracts. A record with no event_type suits any.
func (p preselector) inSource(fields map[string]any) bool {
	switch p.filter.Source {
	case grammar.SourceCreates:
		return fields["event_type"] != "archived"
	case grammar.SourceArchives:
		return fields["event_type"] != "created"
	case grammar.SourceActive:
		id, _ := fields["contract_id"].(string)
		return !p.archived[id] && fields["divulged_only"] != true
	}
	return true
}

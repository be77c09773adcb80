package scan

import (
	"encoding/json"
	"testing"
)

func FuzzPage(f *testing.F) {
	for _, children := range []string{`"b"`, `"a"`, `"b","b"`, ``} {
		f.Add(`[{"update_id":"u","record_time":"2026-01-01T00:00:00.000000Z","effective_at":"2026-01-01T00:00:00Z","root_event_ids":["a"],"events_by_id":{
			"a":{"event_type":"exercised_event","contract_id":"c","package_name":"p","template_id":"0:M:T","choice":"C","choice_argument":{},"child_event_ids":[` + children + `]},
			"b":{"event_type":"created_event","contract_id":"d","package_name":"p","template_id":"0:M:T","create_arguments":{}}}}]`)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var page []update
		if json.Unmarshal([]byte(text), &page) != nil || len(page) == 0 {
			return
		}
		listed := len(page[0].Events)
		if checkPage(page, nil) != nil {
			return
		}
		s := newSelector([]need{{false, everyName}, {true, everyName}})
		if events := s.selectEvents(1, page[0].nodes); len(page[0].nodes) != listed || len(events)+s.rejected < listed {
			t.Errorf("%d events became %d and %d rejects", listed, len(events), s.rejected)
		}
	})
}

package upgrade_test

import (
	"encoding/json"
	"regexp"
	"strings"
)

// The first release had no corrections. The stories make some after the upgrade, by a redaction and by changed filters.

var revision = regexp.MustCompile(`-r\d+"`)

// redefined is the index in which a story gives a column other values.
const redefined = "blocked"

// withoutCorrections gives an answer as that release would have: with no event of a row that is gone, and the first ids of rows that have changed.
func withoutCorrections(answer []json.RawMessage) (rest []json.RawMessage) {
	for _, text := range answer {
		var event struct{ Kind, Reason, Index string }
		if json.Unmarshal(text, &event) == nil && event.Kind != "" && event.Reason == "redacted" {
			continue
		}
		if event.Index == redefined {
			text = revision.ReplaceAll(text, []byte(`"`))
		}
		rest = append(rest, text)
	}
	return rest
}

// refusesID reports whether an id was refused where it would skip events: across a correction, or in an index of Scan, whose offsets are others.
func (s *site) refusesID(asked step, answer []json.RawMessage) bool {
	if len(answer) != 1 || string(answer[0]) != `"410 position_lost"` || !strings.HasPrefix(asked.Args[len(asked.Args)-1], "0-") {
		return false
	}
	return strings.Contains(asked.String(), "&index=rounds") || s.Value("SELECT count(*) FROM cindex_internal.corrections") != "0"
}

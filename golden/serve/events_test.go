package serve_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	iou  = "app:Main:Iou"
	pays = "name = 'pays'\nsource = 'exercises'\nversion = 1\nwhere = '.choice_fqn == \"" + iou + ":Pay\"'\n[select]\nn = '.argument.n'\n"
)

func contracts(name, source, more string) string {
	return fmt.Sprintf("name = %q\nsource = %q\nversion = 2\nwhere = '.template_fqn == %q'\n%s\n[select]\nevent = '.event_type'\n", name, source, iou, more)
}

func signedIou(id string, parties ...string) harness.Event {
	return harness.Create(iou, id, `{"n": 1}`).SignedBy(parties...)
}

func pay(id, party string) harness.Event {
	return harness.Exercise(iou, "Pay", id, `{"n": 1}`, `{}`).Consuming().ControlledBy(party).WitnessedBy(party)
}

type event struct {
	ID, Kind, Index string
	Reason          string
	Offset          int64
	Contract        string `json:"contract_id"`
	Parties         []string
	Document        map[string]any
}

func (e event) String() string {
	text := fmt.Sprint(e.Offset, " ", e.Index, " ", e.Kind, " ", e.Contract)
	if e.Reason != "" {
		text += " (" + e.Reason + ")"
	}
	return text
}

// drain follows next to the end, and returns the cursor to go on from.
func drain(t *testing.T, s *harness.Server, parameters, after string) (all []event, cursor string) {
	t.Helper()
	for {
		var page struct {
			Events       []event
			Next, Cursor string
		}
		response := s.Get("/v1/events?" + parameters + "&after=" + after)
		if err := json.Unmarshal([]byte(response.Body), &page); err != nil || response.Status != http.StatusOK {
			t.Fatalf("%s: %d %s", parameters, response.Status, response.Body)
		}
		if all, after = append(all, page.Events...), page.Next; after == "" {
			return all, page.Cursor
		}
	}
}

func expectEvents(t *testing.T, events []event, want ...string) {
	t.Helper()
	var got []string
	for _, e := range events {
		got = append(got, e.String())
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
}

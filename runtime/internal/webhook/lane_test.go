package webhook

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/runtime/internal/read/feed"
)

func TestEqualValuesShareALane(t *testing.T) {
	deep := strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)
	groups := [][]string{
		{`{"owner":"a"}`, `{"x":{"owner":"b"},"owner":"a","y":1}`, `{"x":"\",\"owner\":\\","owner":"a"}`, `{"x":` + deep + `,"owner":"a"}`},
		{`{"owner":"b"}`},
		{`{"owner":"10.0"}`, `{"owner":"10"}`, `{"owner":10.000}`},
		{`{"owner":"1"}`},
		{`{"owner":null}`, `{"owner":null,"x":1}`},
		{`{"owner":{"a":[1,2]}}`},
		{`{"owner":{"a":[1,3]}}`},
	}
	groupOf := map[int64]int{}
	for i, group := range groups {
		for _, document := range group {
			lane, err := laneOf(feed.Event{Document: []byte(document)}, "owner")
			if err != nil {
				t.Fatalf("%.50s: %v", document, err)
			}
			if other, seen := groupOf[*lane]; seen && other != i {
				t.Errorf("%.50s has the lane of %s", document, groups[other][0])
			}
			groupOf[*lane] = i
		}
	}
	if len(groupOf) != len(groups) {
		t.Errorf("%d lanes for %d values", len(groupOf), len(groups))
	}
	for _, none := range [][]byte{nil, []byte("null")} {
		if lane, err := laneOf(feed.Event{Document: none}, "owner"); lane != nil || err != nil {
			t.Errorf("no document: %v, %v", lane, err)
		}
	}
	if _, err := laneOf(feed.Event{Document: []byte(`{"x":{"owner":1}}`)}, "owner"); err == nil {
		t.Error("a document that lacks the column has a lane")
	}
}

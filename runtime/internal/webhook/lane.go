package webhook

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

var decimal = regexp.MustCompile(`^-?\d+\.\d+$`)

// laneOf gives a digest of an event's value in a column, so that the queue holds no part of a document.
// It gives nil if there is no column to order by, or no document.
func laneOf(event feed.Event, column string) (*int64, error) {
	if column == "" || !bytes.HasPrefix(event.Document, []byte("{")) {
		return nil, nil
	}
	value, found := member(event.Document, column)
	if !found && event.Kind == feed.Deleted {
		return nil, nil // It still follows the earlier events of its row.
	} else if !found {
		detail := fmt.Sprintf("index %s no longer has the column %s: change the subscription's `order_by`", event.Index, column)
		return nil, &query.Refusal{Reason: query.InvalidRequest, Detail: detail}
	}
	// 1.50 and 1.5 are one value.
	if value = bytes.Trim(value, `"`); decimal.Match(value) {
		value = bytes.TrimSuffix(bytes.TrimRight(value, "0"), []byte("."))
	}
	return laneNamed(value), nil
}

func laneNamed(name []byte) *int64 {
	digest := sha256.Sum256(name)
	return new(int64(binary.BigEndian.Uint64(digest[:]) >> 1))
}

// member finds the text of a value in a valid JSON object, which may be nested deeper than encoding/json goes.
func member(object []byte, name string) (value []byte, found bool) {
	depth, start, quoted := 0, 1, false
	for i := 0; i < len(object); i++ {
		switch c := object[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case depth == 1 && c == ':':
			var key string
			found, start = json.Unmarshal(object[start:i], &key) == nil && key == name, i+1
		case depth == 1 && (c == ',' || c == '}'):
			if found {
				return bytes.TrimSpace(object[start:i]), true
			}
			start = i + 1
		case c == '}' || c == ']':
			depth--
		}
	}
	return nil, false
}

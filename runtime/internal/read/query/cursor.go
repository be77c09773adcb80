package query

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// cursor is a position in one order of one generation. It needs no signature:
// it holds only what its page showed, and the scope is applied anew to each page.
type cursor struct {
	Index      string `json:"i"`
	Generation int    `json:"g"`
	Resets     int    `json:"r"`
	Sort       string `json:"s"`
	AsOf       *int64 `json:"a,omitempty"`
	// Position has each term's value on the last row, in PostgreSQL's input syntax.
	Position []*string `json:"p"`
}

func sortDigest(request Request) string {
	digest := sha256.New()
	if request.Totals != nil {
		_ = json.NewEncoder(digest).Encode(request.Totals) // Strings and integers always encode.
	}
	for _, order := range request.Sort {
		_, _ = fmt.Fprintf(digest, "%q%t", order.Field, order.Descending)
	}
	return base64.RawURLEncoding.EncodeToString(digest.Sum(nil)[:9])
}

func (c cursor) encode() string {
	text, _ := json.Marshal(c) // Strings and integers always encode.
	return base64.RawURLEncoding.EncodeToString(text)
}

// readCursor returns the request's cursor, or nil for a first page.
func readCursor(request Request, index *catalog.Index, terms []term) (*cursor, error) {
	if request.After == "" {
		return nil, nil
	}
	var c cursor
	text, err := base64.RawURLEncoding.DecodeString(request.After)
	switch {
	case err != nil || json.Unmarshal(text, &c) != nil || c.Index == "":
		return nil, malformedCursor()
	case c.Index != index.Name:
		return nil, refuse(InvalidCursor, "the cursor in after belongs to index %s, not %s", shown(c.Index), index.Name)
	case c.Sort != sortDigest(request):
		return nil, refuse(InvalidCursor, "the cursor in after was made with another sort or other totals: send the same with every page")
	case !sameOffset(c.AsOf, request.AsOf):
		return nil, refuse(InvalidCursor, "the cursor in after was made with another as_of: send the same as_of with every page")
	case c.Generation != index.Generation:
		return nil, staleCursor("index " + index.Name + " was rebuilt")
	case !c.fits(terms):
		return nil, malformedCursor()
	}
	return &c, nil
}

func sameOffset(a, b *int64) bool { return a == b || a != nil && b != nil && *a == *b }

func (c cursor) fits(terms []term) bool {
	if len(c.Position) != len(terms) {
		return false
	}
	for i, t := range terms {
		if c.Position[i] == nil && !t.nullable {
			return false
		}
	}
	return true
}

func malformedCursor() error {
	return refuse(InvalidCursor, `after is not a cursor: send the "next" of the page before, unchanged`)
}

func staleCursor(event string) error {
	return refuse(StaleCursor, "%s after this cursor was made: start again from the first page", event)
}

package feed

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// identity is what an event's id spells. Three numbers tell an event from those that stood in its place before: the
// last rewind that undid its offset, the last correction that took its row out, and the sweep that gives it again.
type identity struct {
	epoch int
	feed  string
	query.Position
	revision int64
	sweep    int
}

func (h *head) identity(p query.Position) identity {
	return identity{epoch: h.epoch(p.Offset), feed: h.Feed, Position: p}
}

// as returns the position with another stage.
func (i identity) as(stage query.Stage) query.Position {
	i.Stage = stage
	return i.Position
}

var (
	plainContract = regexp.MustCompile(`^[0-9A-Za-z]*$`)
	idPattern     = regexp.MustCompile(`^(\d{1,10})-(\d{1,18})-(\d{1,10}|x)-([a-z]+)-([a-z][a-z0-9_]*)-(_?[0-9A-Za-z]*)(?:-i(\d{1,9}))?(?:-r(\d{1,18}))?(?:-s(\d{1,9}))?$`)
)

func (i identity) String() string {
	offset, node, contract := i.Offset, strconv.Itoa(int(i.Node)), i.Contract
	if i.Stage == rewoundStage {
		offset, node = offset+1, "0" // A rewind to the beginning stands at -1.
	} else if i.Node < 0 {
		node = "x"
	}
	if !plainContract.MatchString(contract) {
		contract = "_" + hex.EncodeToString([]byte(contract))
	}
	text := fmt.Sprintf("%d-%d-%s-%s-%s-%s", i.epoch, offset, node, kinds[i.Stage], i.feed, contract)
	if i.Ordinal > 0 {
		text += fmt.Sprint("-i", i.Ordinal-1)
	}
	if i.revision > 0 {
		text += fmt.Sprint("-r", i.revision)
	}
	if i.sweep > 0 {
		text += fmt.Sprint("-s", i.sweep)
	}
	return text
}

func parseID(text string) (identity, bool) {
	parts := idPattern.FindStringSubmatch(text)
	if parts == nil || Kind(parts[4]).stage() < 0 {
		return identity{}, false
	}
	// A part that does not parse fails the comparison at the end.
	epoch, _ := strconv.Atoi(parts[1])
	offset, _ := strconv.ParseInt(parts[2], 10, 64)
	node, _ := strconv.ParseInt(strings.Replace(parts[3], "x", "-1", 1), 10, 32)
	revision, _ := strconv.ParseInt(parts[8], 10, 64)
	sweep, _ := strconv.Atoi(parts[9])
	id := identity{epoch, parts[5], query.Position{Offset: offset, Node: int32(node), Stage: Kind(parts[4]).stage(), Contract: parts[6]}, revision, sweep}
	if item, err := strconv.ParseInt(parts[7], 10, 32); err == nil {
		id.Ordinal = int32(item) + 1
	}
	if spelt, escaped := strings.CutPrefix(id.Contract, "_"); escaped {
		raw, _ := hex.DecodeString(spelt)
		id.Contract = string(raw)
	}
	if id.Stage == rewoundStage {
		id.Position = endOf(offset - 1)
	}
	return id, storable(id.Contract) && id.String() == text
}

func storable(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

package feed

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

// Kind says what an event reports.
type Kind string

// The kinds of event. Rewound says that the index's events after its offset were undone by a reset.
const (
	Created   Kind = "created"
	Exercised Kind = "exercised"
	Archived  Kind = "archived"
	Rewound   Kind = "rewound"
)

// kinds is indexed by stage.
var kinds = []Kind{Created, Exercised, Archived, Rewound}

const rewoundStage = query.Archived + 1

// kindsOf lists the kinds of event that an index has, besides Rewound.
func kindsOf(index *catalog.Index) []Kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind Kind) bool { return index.Objects.Events[contract.Event(kind)].Rows == "" })
}

func (k Kind) stage() query.Stage { return query.Stage(slices.Index(kinds, k)) }

// Event is the envelope that every face sends.
type Event struct {
	// ID has only letters, digits, "-" and "_". It is the same in every subscription to an index.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Subscription is empty when the index was read directly.
	Subscription   string          `json:"subscription"`
	Index          string          `json:"index"`
	Offset         int64           `json:"offset"`
	NodeID         int32           `json:"node_id"`
	TransactionID  *string         `json:"transaction_id"`
	EffectiveAt    *string         `json:"effective_at"`
	ContractID     string          `json:"contract_id"`
	TemplateFQN    string          `json:"template_fqn"`
	Parties        []string        `json:"parties"`
	ParticipantID  *string         `json:"participant_id"`
	SynchronizerID *string         `json:"synchronizer_id"`
	Document       json.RawMessage `json:"document"`
}

// JSON returns the envelope on one line, with no line end.
func (e Event) JSON() []byte {
	document := e.Document
	if e.Document = nil; document == nil {
		document = []byte("null")
	}
	// The document is added by hand, since it may be nested deeper than the encoder goes.
	out, _ := json.Marshal(e) // Strings and integers always encode.
	return append(append(bytes.TrimSuffix(out, []byte("null}")), document...), '}')
}

// identity is what an event's id spells. Its epoch is the last reset that undid its offset.
type identity struct {
	epoch int
	index string
	query.Position
}

var (
	plainContract = regexp.MustCompile(`^[0-9A-Za-z]*$`)
	idPattern     = regexp.MustCompile(`^(\d{1,9})-(\d{1,18})-(\d{1,10}|x)-([a-z]+)-([a-z][a-z0-9_]*)-(_?[0-9A-Za-z]*)$`)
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
	return fmt.Sprintf("%d-%d-%s-%s-%s-%s", i.epoch, offset, node, kinds[i.Stage], i.index, contract)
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
	id := identity{epoch, parts[5], query.Position{Offset: offset, Node: int32(node), Stage: Kind(parts[4]).stage(), Contract: parts[6]}}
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

// Kinds converts names to kinds, and nil to nil. Read refuses an unknown one.
func Kinds(names []string) (list []Kind) {
	for _, name := range names {
		list = append(list, Kind(name))
	}
	return list
}

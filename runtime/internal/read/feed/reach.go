package feed

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// reach is what a subscription and a caller's scope let a reader see of a track. The zero value is that of one who has read nothing.
type reach struct {
	Parties audience `json:"p,omitempty"`
	// Kinds has a bit for each stage.
	Kinds int `json:"k,omitempty"`
	// Filter is what filterMark gives.
	Filter string `json:"f,omitempty"`
}

func (r reach) has(stage query.Stage) bool { return r.Kinds>>stage&1 == 1 }

func (r reach) within(other reach) bool {
	return r.Kinds&^other.Kinds == 0 && r.Parties.within(other.Parties) && (r.Filter == other.Filter || other.Filter == "")
}

// kindBits is never 0, since rewound events always pass.
func kindBits(chosen []Kind) (bits int) {
	for stage, kind := range kinds[:retractedStage] {
		if chosen == nil || kind == Rewound || slices.Contains(chosen, kind) {
			bits |= 1 << stage
		}
	}
	return bits
}

// audience is a set of parties that is short enough for a cursor: their sorted tags, each after a mark that says how the party is read.
type audience string

const (
	everybody audience = "*"
	// A crowd is too large to list, and has only a tag of the whole.
	crowdMark                = "?"
	readerMark, observerMark = "+", "="
	tagBytes, entryLength    = 9, 13
	// maxListed keeps a cursor that goes in a URL under 5 KB.
	maxListed = 256
)

func tagOf(digest []byte) string { return base64.RawURLEncoding.EncodeToString(digest[:tagBytes]) }

func rawTag(party string) []byte {
	digest := sha256.Sum256([]byte(party))
	return digest[:tagBytes]
}

func tag(party string) string { return tagOf(rawTag(party)) }

// tags takes parties, or the hexadecimal digests that the log keeps of a redacted record's.
func tags(parties []string, masked bool) (list []string) {
	for _, party := range parties {
		if !masked {
			list = append(list, tag(party))
		} else if digest, _ := hex.DecodeString(party); len(digest) == sha256.Size {
			list = append(list, tagOf(digest))
		}
	}
	return list
}

func audienceOf(scope query.Scope, unlimited bool) audience {
	if scope.IsEverything() {
		return everybody
	}
	var entries []string
	readers, observers := scope.Lists()
	for mark, parties := range map[string][]string{readerMark: readers, observerMark: observers} {
		for _, t := range tags(parties, false) {
			entries = append(entries, mark+t)
		}
	}
	slices.Sort(entries)
	whole := strings.Join(entries, "")
	if len(entries) > maxListed && !unlimited {
		whole = crowdMark + tag(whole)
	}
	return audience(whole)
}

func (a audience) isCrowd() bool { return strings.HasPrefix(string(a), crowdMark) }

// lists needs no care for where entries begin, since a mark is in no tag.
func (a audience) lists(entry string) bool { return strings.Contains(string(a), entry) }

// sees reports whether a row with those readers is surely in the audience, and maySee whether it can be.
func (a audience) sees(readers []string) bool {
	return a == everybody || slices.ContainsFunc(readers, func(t string) bool { return a.lists(readerMark + t) })
}

func (a audience) maySee(readers []string) bool {
	return a.isCrowd() || a.sees(readers) || slices.ContainsFunc(readers, func(t string) bool { return a.lists(observerMark + t) })
}

// without leaves out what another lists.
func (a audience) without(other audience) audience {
	switch {
	case a == other || other == everybody:
		return ""
	case a == everybody || a.isCrowd():
		return a
	}
	var rest strings.Builder
	for entry := range slices.Chunk([]byte(a), entryLength) {
		if !other.lists(string(entry)) {
			rest.Write(entry)
		}
	}
	return audience(rest.String())
}

func (a audience) within(other audience) bool { return a.without(other) == "" }

// or may hold more than the two do.
func (a audience) or(other audience) audience {
	more := other.without(a)
	if more == everybody || more.isCrowd() || len(a)+len(more) > maxListed*entryLength {
		return everybody
	}
	return a + more
}

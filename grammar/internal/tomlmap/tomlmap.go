// Package tomlmap finds where the keys and values of a TOML document are, which
// the TOML library does not tell. It decodes nothing and accepts any text.
package tomlmap

import (
	"slices"
	"strings"
)

// MaxDepth bounds dotted keys and nested values. The TOML library's work grows
// with the square of either, so documents are mapped before they are decoded.
const MaxDepth = 16

// Place holds the byte offsets of a key's first mention and of its value. A
// table with no `=` has its value at its key.
type Place struct{ Key, Value int }

// Map holds the place of every key.
type Map map[string]Place

// Find returns the place of the key at path.
func (m Map) Find(path ...string) (Place, bool) {
	place, ok := m[mapKey(path)]
	return place, ok
}

// mapKey joins with a byte that no UTF-8 text holds.
func mapKey(path []string) string { return strings.Join(path, "\xff") }

// MaxPathBytes bounds the length of a key with all its parents.
const MaxPathBytes = 1024

// Scan maps text. If it passes MaxDepth or MaxPathBytes, ok is false and
// stoppedAt is the offset where it does.
func Scan(text string) (places Map, stoppedAt int, ok bool) {
	s := scanner{text: text, places: Map{}}
	for offset := 0; offset < len(text); {
		end := tokenEnd(text, offset)
		s.token(offset, text[offset:end])
		if len(s.open) > MaxDepth || len(s.path) > MaxDepth || pathBytes(s.path) > MaxPathBytes {
			return nil, offset, false
		}
		offset = end
	}
	return s.places, 0, true
}

func pathBytes(path []string) int {
	total := 0
	for _, key := range path {
		total += len(key)
	}
	return total
}

type state int

const (
	inKey state = iota
	inHeader
	beforeValue
	inValue
)

// container is an open inline table or array, and the key that it belongs to.
type container struct {
	path    []string
	isTable bool
}

type scanner struct {
	text   string
	places Map
	state  state
	table  []string // the last [header]
	path   []string // the key being read, or whose value is
	open   []container
}

func (s *scanner) token(offset int, token string) {
	switch {
	case token == "\n" && len(s.open) == 0:
		s.state, s.path = inKey, s.table
	case strings.ContainsAny(token[:1], " \t\r\n#."):
	case len(s.open) > 0 && (token == "}" || token == "]"):
		last := len(s.open) - 1
		s.state, s.path, s.open = inValue, s.open[last].path, s.open[:last]
	case s.state == inKey || s.state == inHeader:
		s.keyToken(offset, token)
	default:
		s.valueToken(offset, token)
	}
}

func (s *scanner) keyToken(offset int, token string) {
	switch token {
	case "[":
		s.state, s.path = inHeader, nil
	case "]":
		s.table = s.path
	case "=":
		s.state = beforeValue
	default:
		s.path = append(slices.Clip(s.path), keyName(token))
		if _, seen := s.places.Find(s.path...); !seen {
			s.places[mapKey(s.path)] = Place{Key: offset, Value: offset}
		}
	}
}

func (s *scanner) valueToken(offset int, token string) {
	if place, _ := s.places.Find(s.path...); s.state == beforeValue {
		s.places[mapKey(s.path)] = Place{Key: place.Key, Value: offset}
		s.state = inValue
	}
	switch token {
	case "[", "{":
		s.open = append(s.open, container{path: s.path, isTable: token == "{"})
	case ",":
	default:
		return
	}
	if last := len(s.open) - 1; last >= 0 && s.open[last].isTable {
		s.state, s.path = inKey, s.open[last].path
	}
}

// tokenEnd returns the end of the comment, string, word or single mark at offset.
func tokenEnd(text string, offset int) int {
	stops := " \t\r\n#.,=[]{}\"'"
	switch text[offset] {
	case '"', '\'':
		return stringEnd(text, offset)
	case '#':
		stops = "\n"
	}
	length := strings.IndexAny(text[offset:], stops)
	if length < 0 {
		return len(text)
	}
	return offset + max(length, 1)
}

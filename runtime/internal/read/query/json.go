package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

// Object is a JSON object that keeps the order of its members, which a sort depends on.
type Object []Member

// Member is one key of an Object with its value.
type Member struct {
	Key   string
	Value any
}

// decode reads one JSON value. It refuses what would otherwise change the
// meaning silently (a repeated key) or what PostgreSQL cannot hold (NUL).
func decode(text []byte) (any, error) {
	if !utf8.Valid(text) {
		return nil, refuse(InvalidRequest, "the body is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	value, err := decodeValue(decoder, 1)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, refuse(InvalidRequest, "the body goes on after its JSON value")
	}
	return value, nil
}

func nextToken(decoder *json.Decoder) (json.Token, error) {
	token, err := decoder.Token()
	if err != nil {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return nil, refuse(InvalidRequest, "the body is not valid JSON near byte %d: %v", decoder.InputOffset(), err)
	}
	if text, ok := token.(string); ok && strings.ContainsRune(text, 0) {
		return nil, refuse(InvalidRequest, "the string %s holds a NUL character, which no document can", shown(text))
	}
	return token, nil
}

func decodeValue(decoder *json.Decoder, depth int) (any, error) {
	if depth > maxNesting {
		return nil, refuse(LimitExceeded, "the body is nested more than %d deep", maxNesting)
	}
	token, err := nextToken(decoder)
	switch token {
	case json.Delim('{'):
		return decodeObject(decoder, depth)
	case json.Delim('['):
		return decodeArray(decoder, depth)
	}
	return token, err
}

func decodeObject(decoder *json.Decoder, depth int) (Object, error) {
	object, seen := Object{}, map[string]bool{}
	for decoder.More() {
		token, err := nextToken(decoder)
		if err != nil {
			return nil, err
		}
		key, _ := token.(string) // The decoder allows nothing else here.
		if seen[key] {
			return nil, refuse(InvalidRequest, "the key %s appears twice in one object", shown(key))
		}
		seen[key] = true
		value, err := decodeValue(decoder, depth+1)
		if err != nil {
			return nil, err
		}
		object = append(object, Member{key, value})
	}
	_, err := nextToken(decoder)
	return object, err
}

func decodeArray(decoder *json.Decoder, depth int) ([]any, error) {
	array := []any{}
	for decoder.More() {
		value, err := decodeValue(decoder, depth+1)
		if err != nil {
			return nil, err
		}
		array = append(array, value)
	}
	_, err := nextToken(decoder)
	return array, err
}

// describe names a JSON value in a message.
func describe(value any) string {
	switch value := value.(type) {
	case string:
		return shown(value)
	case json.Number:
		return "the number " + strings.Trim(shown(string(value)), `"`)
	case bool:
		return "a boolean"
	case []any:
		return "an array"
	case Object:
		return "an object"
	}
	return "null"
}

// stringsOf returns the items of an array that holds only strings.
func stringsOf(value any) ([]string, bool) {
	items, ok := value.([]any)
	texts := make([]string, len(items))
	for i := 0; ok && i < len(items); i++ {
		texts[i], ok = items[i].(string)
	}
	return texts, ok
}

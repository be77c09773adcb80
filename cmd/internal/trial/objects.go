package trial

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is the size of a file of records or of expected documents.
const MaxFileBytes = 64 << 20

// Object is a record or a document, and where it was read.
type Object struct {
	// Place is "file:line".
	Place string
	// Members holds numbers as json.Number.
	Members map[string]any
}

// ReadObjects reads JSON objects that follow one another, on one line each or
// not, or one array of them. The name is for messages.
func ReadObjects(r io.Reader, name string) ([]Object, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it", name, MaxFileBytes>>20)
	}
	file := objectFile{name: name, data: data, decoder: newDecoder(data), line: 1}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		return file.array()
	}
	return file.sequence()
}

func newDecoder(data []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder
}

type objectFile struct {
	name    string
	data    []byte
	decoder *json.Decoder
	// line is the number of the line that holds the byte at counted.
	line, counted int
}

// place says where the next value starts.
func (f *objectFile) place() string {
	start := len(f.data) - len(bytes.TrimLeft(f.data[f.decoder.InputOffset():], " \t\r\n,"))
	f.line += bytes.Count(f.data[f.counted:start], []byte("\n"))
	f.counted = start
	return fmt.Sprintf("%s:%d", f.name, f.line)
}

func (f *objectFile) sequence() ([]Object, error) {
	objects, err := f.objects()
	if err != nil {
		return nil, err
	}
	return objects, f.end()
}

func (f *objectFile) array() ([]Object, error) {
	if _, err := f.decoder.Token(); err != nil {
		return nil, fmt.Errorf("%s: %w", f.place(), err)
	}
	objects, err := f.objects()
	if err != nil {
		return nil, err
	}
	if _, err := f.decoder.Token(); err != nil {
		return nil, fmt.Errorf("%s: the array is not closed: add `]`", f.place())
	}
	return objects, f.end()
}

func (f *objectFile) end() error {
	place := f.place()
	if _, err := f.decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: unexpected text: write one JSON object on each line, or one array of them", place)
	}
	return nil
}

func (f *objectFile) objects() (objects []Object, err error) {
	for f.decoder.More() {
		place := f.place()
		var value any
		if err := f.decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("%s: what starts on this line is not valid JSON: %w", place, err)
		}
		if !utf8.Valid(f.data[f.counted:f.decoder.InputOffset()]) {
			return nil, fmt.Errorf("%s: the text is not UTF-8: save the file with that encoding", place)
		}
		members, ok := value.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("%s: expected a JSON object, in braces", place)
		}
		objects = append(objects, Object{Place: place, Members: members})
	}
	return objects, nil
}

package ledger

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const sampleLine = `{"offset":1,"transaction_id":"é","effective_at":"2026-09-01T00:00:00Z","events":[` +
	`{"node_id":0,"type":"created","contract_id":"c","template_fqn":"p:M:T","payload":{"n":12345678901234567890.10}}]}`

func readAll(text string) (all []Transaction, err error) {
	for tx, err := range Read(strings.NewReader(text), "f") {
		if err != nil {
			return all, err
		}
		tx.Origin = ""
		all = append(all, tx)
	}
	return all, nil
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want, err := readAll(sampleLine)
	if err != nil || string(want[0].Events[0].Payload) != `{"n":12345678901234567890.10}` {
		t.Fatalf("read %+v, %v", want, err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleLine + "\r\n")
	for _, text := range []string{"\ufeff" + sampleLine, sampleLine + "\r\n", "\n \t\n" + sampleLine + "\n\n", utf16} {
		if got, err := readAll(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.20q gave %+v, %v", text, got, err)
		}
	}
}

func TestBadLinesAreNamed(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`"offset":1`, `"offset":"1"`, "offset cannot be a JSON string"},
		{`"offset":1,`, ``, "offset is missing"},
		{`"events"`, `"evnts"`, "events is missing"},
		{`T00:00:00Z`, ``, "effective_at is not an RFC 3339 time"},
		{`é`, "\xe9", "the line is not UTF-8"},
		{`p:M:T`, `M:T`, `event 1: template_fqn is "M:T"`},
		{`created`, `made`, `event 1: type is "made"`},
		{`created`, `exercised`, "event 1: choice is missing"},
		{`payload`, `body`, "event 1: payload is missing"},
		{`]}`, ``, "expected one JSON object"},
		{`é`, strings.Repeat("x", MaxLineBytes), "the line is longer than the limit of 64 MiB"},
	} {
		_, err := readAll(sampleLine + "\n\n" + strings.Replace(sampleLine, c.old, c.new, 1))
		if err == nil || !strings.HasPrefix(err.Error(), "f:3: "+c.want) {
			t.Errorf("error = %v, want %q", err, c.want)
		}
	}
}

func TestFollowReadsLinesAsTheyAreCompleted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "growing.jsonl")
	writer, createErr := os.Create(path)
	reader, openErr := os.Open(path)
	_, writeErr := writer.WriteString(sampleLine + "\n" + sampleLine[:30])
	if err := errors.Join(createErr, openErr, writeErr); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = writer.Close(), reader.Close() }()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var outcomes []error
	for _, err := range Read(Follow(ctx, reader), "f") {
		if outcomes = append(outcomes, err); len(outcomes) > 1 {
			stop()
		} else if _, err := writer.WriteString(sampleLine[30:] + "\n{"); err != nil {
			t.Fatal(err)
		}
	}
	if len(outcomes) != 3 || outcomes[0] != nil || outcomes[1] != nil || !errors.Is(outcomes[2], context.Canceled) {
		t.Errorf("outcomes = %v", outcomes)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sampleLine)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := readAll(text); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error names no line: %v", err)
		}
	})
}

package ledger

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// MaxLineBytes is the longest line, and so the largest transaction, of a recording.
const MaxLineBytes = 64 << 20

const followInterval = 100 * time.Millisecond

// Stream is a ledger in offset order. It ends after its first error.
type Stream = iter.Seq2[Transaction, error]

// Read streams a recording: one JSON transaction a line. Errors start with name and line.
func Read(r io.Reader, name string) Stream {
	return func(yield func(Transaction, error) bool) {
		lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(nil, MaxLineBytes+len("\r\n"))
		lines.Split(splitLines())
		number := 1
		// After a failed read the scanner still offers the part of a line that it holds.
		for ; lines.Scan() && lines.Err() == nil; number++ {
			line := bytes.TrimSpace(lines.Bytes())
			if len(line) == 0 {
				continue
			}
			tx, err := parseLine(line)
			tx.Origin = fmt.Sprintf("%s:%d", name, number)
			if err != nil {
				err = fmt.Errorf("%s: %w", tx.Origin, err)
			}
			if !yield(tx, err) || err != nil {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Transaction{}, fmt.Errorf("%s:%d: the line is longer than the limit of %d MiB", name, number, MaxLineBytes>>20))
		} else if err != nil {
			yield(Transaction{}, fmt.Errorf("%s:%d: %w", name, number, err))
		}
	}
}

// splitLines is bufio.ScanLines with a memory. That one searches a long line
// from its start after every read, which takes quadratic time.
func splitLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

func parseLine(line []byte) (tx Transaction, err error) {
	if !utf8.Valid(line) {
		return tx, errors.New("the line is not UTF-8; save the file as UTF-8")
	}
	err = json.Unmarshal(line, &tx)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return tx, fmt.Errorf("%s cannot be a JSON %.100s", wrong.Field, wrong.Value)
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return tx, errors.New("effective_at is not an RFC 3339 time, such as 2026-09-01T12:00:00Z")
	}
	if err != nil {
		return tx, fmt.Errorf("expected one JSON object on each line, ended by a line feed: %w", err)
	}
	return tx, tx.Validate()
}

// Follow returns a reader that waits at the end of r for more, until ctx ends.
func Follow(ctx context.Context, r io.Reader) io.Reader { return follower{ctx, r} }

type follower struct {
	ctx  context.Context
	file io.Reader
}

func (f follower) Read(buffer []byte) (int, error) {
	for {
		n, err := f.file.Read(buffer)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		if n > 0 {
			return n, nil
		}
		if !pace.Wait(f.ctx, followInterval) {
			return 0, f.ctx.Err()
		}
	}
}

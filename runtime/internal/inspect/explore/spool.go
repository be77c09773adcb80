package explore

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// spoolMemory is how much of a window stays in memory.
const spoolMemory = 8 << 20

// A spool holds a window's records, so that its transaction can end before any
// is written. No window can split a seed, so the excess goes to a private file.
type spool struct {
	tail bytes.Buffer
	file *os.File
	size int
}

// add appends a record, which holds no line end.
func (s *spool) add(record []byte) error {
	s.size += len(record)
	s.tail.Write(record)
	s.tail.WriteByte('\n')
	if s.tail.Len() < spoolMemory {
		return nil
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("cannot hold a large window in a temporary file; set TMPDIR to a folder with room: %w", err)
	}
	return nil
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "cindex-window-"); err != nil {
			return err
		}
		// With no name, it leaves no ledger data behind however the process ends.
		if err = os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	_, err = s.tail.WriteTo(s.file)
	return err
}

func (s *spool) each(visit func(record []byte) error) error {
	var all io.Reader = &s.tail
	if s.file != nil {
		if _, err := s.file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		all = io.MultiReader(s.file, all)
	}
	for lines := bufio.NewReader(all); ; {
		record, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(record)
		}
		if err != nil {
			return err
		}
	}
}

func (s *spool) clear() {
	if s.file != nil {
		_ = s.file.Close() // Its contents are no longer wanted.
	}
	s.tail.Reset()
	s.file, s.size = nil, 0
}

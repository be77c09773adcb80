package pg

import "strings"

const maxReads = 4

// Reread repeats a read that a replica cancelled because it stood in the way of replay.
// The next try has a newer snapshot, so it needs no pause.
func Reread(read func() error) error {
	err := read()
	for tries := 1; tries < maxReads && strings.HasPrefix(Code(err), "40"); tries++ {
		err = read()
	}
	return err
}

package live

import "sync"

// Seats bounds how many of something each holder has open. It is safe for concurrent use.
type Seats struct {
	each  int
	mu    sync.Mutex
	taken map[string]int
}

// NewSeats returns seats of which a holder may take each.
func NewSeats(each int) *Seats { return &Seats{each: each, taken: map[string]int{}} }

// Take returns the function that gives the seat back, or false if there is none.
func (s *Seats) Take(holder string) (leave func(), ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken[holder] == s.each {
		return nil, false
	}
	s.taken[holder]++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.taken[holder]--; s.taken[holder] == 0 {
			delete(s.taken, holder)
		}
	}, true
}

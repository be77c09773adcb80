package live

import "sync"

// Quota bounds how many of something each holder has open. It is safe for concurrent use.
type Quota struct {
	each  int
	mu    sync.Mutex
	taken map[string]int
}

// NewQuota returns a quota that allows every holder so many.
func NewQuota(each int) *Quota { return &Quota{each: each, taken: map[string]int{}} }

// Take counts one more for a holder, until release is called. It returns false if the holder is at the limit.
func (q *Quota) Take(holder string) (release func(), ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.taken[holder] == q.each {
		return nil, false
	}
	q.taken[holder]++
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.taken[holder]--; q.taken[holder] == 0 {
			delete(q.taken, holder)
		}
	}, true
}

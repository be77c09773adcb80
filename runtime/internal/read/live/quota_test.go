package live

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestQuotaAgreesWithACount(t *testing.T) {
	const each = 3
	random, quota, open := rand.New(rand.NewPCG(1, 2)), NewQuota(each), map[string][]func(){}
	for range 1000 {
		holder := fmt.Sprint(random.IntN(4))
		if held := open[holder]; len(held) > 0 && random.IntN(3) == 0 {
			held[0]()
			open[holder] = held[1:]
		} else if release, ok := quota.Take(holder); ok != (len(held) < each) {
			t.Fatalf("with %d open, Take gave %t", len(held), ok)
		} else if ok {
			open[holder] = append(held, release)
		}
	}
	for _, held := range open {
		for _, release := range held {
			release()
		}
	}
	if len(quota.taken) != 0 {
		t.Errorf("holders with nothing open are remembered: %v", quota.taken)
	}
}

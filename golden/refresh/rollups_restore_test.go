package refresh_test

import "testing"

func TestRestoringTheFilterEndsTheBlock(t *testing.T) {
	p := refreshed(t, pays(keepLast, paid))
	p.Owner.Exec(prunePQS)
	p.Install(pays(keepLast, byOwner("paid", "n = 'count()'")))
	blocked(t, p, "pays", "restore the filter")
	p.Expect(allPaid, wholePaid...)
	apply(p, pays(keepLast, paid))
	swapped(t, p, "pays")
	p.Expect(allPaid, wholePaid...)
}

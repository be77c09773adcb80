package participant

import (
	"context"
	"fmt"
	"hash/maphash"
)

// checkImport refuses a hard migration that came after updates which the store never read. The participant
// then begins with an import of its active contracts, and a contract that those updates spent is not among them.
func (f *follower) checkImport(ctx context.Context, first int64) error {
	last := first
	err := f.walk(ctx, first, f.scope.end, pageSize, func(u *update) bool {
		if u.imports() {
			last = u.Offset
		}
		return u.imports()
	})
	if err != nil {
		return err
	}
	seed, imported := maphash.MakeSeed(), map[uint64]bool{}
	for contract, err := range f.active(ctx, last, true) {
		if err != nil {
			return err
		}
		imported[maphash.String(seed, contract.ContractID)] = true
	}
	return f.store.EachLive(ctx, func(id string) error {
		if imported[maphash.String(seed, id)] {
			return nil
		}
		return fmt.Errorf("the participant was migrated without the contract %.200q, so the store lacks its last updates before the migration. "+
			"Read them from the old participant, or ingest into a new database", id)
	})
}

// Package catalog is the contract between the compiler and the runtime: what a migration
// records about an index, the states that one can be in, and the errors that the fixed SQL raises.
package catalog

import "slices"

// Schema holds everything that is private to cindex.
const Schema = "cindex_internal"

// The SQLSTATEs of the fixed SQL.
const (
	// Refused carries a message and a hint for the user.
	Refused = "CX001"
	// Unanswerable says that an index does not know how it stood at an offset.
	Unanswerable = "CX003"
	// OutOfOrder says that a window ran ahead of one that stopped short.
	OutOfOrder = "CX004"
	// WrongVersion says that the catalog is of another version than the caller, or in the middle of an upgrade.
	WrongVersion = "CX005"
	// NotCurrent says that an index is not served, because its rows may not be the ledger's.
	NotCurrent = "CX006"
	// TooCostly means that a request for totals would read too many rows.
	TooCostly = "CX007"
)

// State is how a generation of an index stands.
type State string

// The states that a generation moves between.
const (
	Backfilling     State = "backfilling"
	Live            State = "live"
	Waiting         State = "waiting"
	Halted          State = "halted"
	NeedsRuntime    State = "needs_runtime"
	NeedsParameters State = "needs_parameters"
	Failed          State = "failed"
	Gap             State = "gap"
	Removed         State = "removed"
)

// States lists them.
var States = []State{Backfilling, Live, Waiting, Halted, Failed, NeedsRuntime, NeedsParameters, Gap, Removed}

// The states that status shows in place of a generation's own.
const (
	// Diverged is shown while its source cannot be followed.
	Diverged State = "diverged"
	// Blocked is shown for a new version that has caught up and cannot take over.
	Blocked State = "blocked"
)

// Stopped reports whether an index in this state cannot go on by itself.
func (s State) Stopped() bool {
	return slices.Contains([]State{Halted, Failed, NeedsRuntime, NeedsParameters, Gap, Diverged, Blocked}, s)
}
